package action

import (
	"context"
	"time"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// startPatience is how long Start waits on a job's `requires` and `when`.
const startPatience = 10 * time.Second

// Started is a run that has begun, or what it waits for.
type Started struct {
	Job     string  `json:"job"`
	Run     *string `json:"run"`
	Waiting *string `json:"waiting"`
}

// Start is Run for a caller that will not stay. It returns once the run has begun
// or has to wait. Either way it outlives this process, and only Cancel ends it.
func Start(s *site.Site, req Request) (Started, error) {
	req.stay = true
	type news struct {
		Started
		err error
	}
	first := make(chan news, 1)
	tell := func(run, waiting string, err error) {
		select {
		case first <- news{Started{req.Name, view.Maybe(run), view.Maybe(waiting)}, err}:
		default:
		}
	}
	go func() {
		_, err := Run(context.Background(), s, req, func(r keeper.Report) {
			if r.Started != nil {
				tell(r.Started.ID(), "", nil)
			} else if r.Queued != "" {
				tell("", r.Queued, nil)
			}
		})
		tell("", "", err)
	}()
	select {
	case n := <-first:
		return n.Started, n.err
	case <-time.After(startPatience):
		return Started{Job: req.Name, Waiting: new("its requirements are still being tested")}, nil
	}
}
