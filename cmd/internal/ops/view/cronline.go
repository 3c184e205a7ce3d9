package view

import (
	"cmp"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/install"
)

// CronLine returns the crontab line that ticks a site with this walle.
func CronLine(s *site.Site) string {
	tick := s.Tick()
	self, _ := install.Executable() // `go run` leaves none
	tick.Walle = cmp.Or(self, "/path/to/walle")
	return tick.CronLine()
}
