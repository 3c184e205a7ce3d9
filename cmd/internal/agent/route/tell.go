package route

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/state"
)

// String says of each route that failed whether it was tried or skipped, and why.
func (s Steps) String() string {
	var lines []string
	for _, step := range s {
		how := "failed"
		switch {
		case step.Class == "":
			continue
		case step.Skipped:
			how = "was skipped as unhealthy"
		case step.Class.OfRoute():
			how = "was unreachable"
		}
		lines = append(lines, fmt.Sprintf("%s %s (%s): %s", step.Route, how, step.Class, words.Line(step.Error, 300)))
	}
	return strings.Join(lines, "\n")
}

// tell alerts on a fallback or an exhausted chain, unless every route that is down
// has been told of since its circuit opened.
func tell(l *ledger.Ledger, who string, steps Steps, wholeChain bool) error {
	var down Steps
	for _, step := range steps {
		if step.Class.OfRoute() {
			down = append(down, step)
		}
	}
	last, tried := steps.Last()
	notice := event.Notice{Next: "walle agent providers"}
	switch exhausted := wholeChain && len(down) == len(steps); {
	case exhausted:
		notice.Type, notice.Message = event.RoutesExhausted, who+" has no model left to try:\n"+down.String()
	case len(down) > 0 && tried && !last.Class.OfRoute():
		notice.Type, notice.Message = event.Fallback, who+" fell back to "+last.Route.String()+":\n"+down.String()
	default:
		return nil
	}
	return l.InTurn(key("tell"), func() error { return announce(l, notice, down) })
}

func announce(l *ledger.Ledger, notice event.Notice, down Steps) (err error) {
	announced := false
	for _, step := range down {
		err = errors.Join(err, edit(l, step.Route.Provider.Name, func(c *Circuits, _ time.Time) error {
			name, circuit, open := c.Of(step.Route.Model)
			told := &circuit.ToldFallback
			if notice.Type == event.RoutesExhausted {
				told = &circuit.ToldExhausted
			}
			if !open || *told {
				return state.Unchanged
			}
			if !announced { // before it is marked as told, so that a crash repeats it rather than loses it
				if err := l.Announce(notice); err != nil {
					return err
				}
			}
			announced, *told = true, true
			c.Models[name] = circuit
			return nil
		}))
	}
	return err
}
