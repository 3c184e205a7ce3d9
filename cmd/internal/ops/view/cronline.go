package view

import (
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/walle/walle/cmd/internal/ops/site"
)

// CronLine returns the crontab line that ticks a site with this walle.
func CronLine(s *site.Site) string {
	self, err := os.Executable()
	if err != nil || strings.Contains(self, "go-build") { // `go run` leaves no binary behind
		self = "/path/to/walle"
	}
	args := []string{self, "tick", "--quiet", "--recipes", s.Set.Dir}
	if usual, _ := site.StateFolder("", s.Set.Dir); usual != s.Store.Dir() {
		args = append(args, "--state", s.Store.Dir())
	}
	for i, arg := range args {
		args[i] = strings.ReplaceAll(Quote(arg), "%", `\%`)
	}
	return "* * * * * " + strings.Join(args, " ")
}

// Quote returns a word as it must be typed into a shell.
func Quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return word
}
