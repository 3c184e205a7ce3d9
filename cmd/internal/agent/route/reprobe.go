package route

import (
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
)

// Reprobe makes the probes of a provider's open circuits due now, as when a person
// has logged in again, and returns how many there were.
func Reprobe(l *ledger.Ledger, provider string) (int, error) {
	c, err := Read(l, provider)
	if len(c.Models) == 0 {
		return 0, err
	}
	return len(c.Models), edit(l, provider, func(c *Circuits, now time.Time) error {
		c.dueAt(now)
		return nil
	})
}
