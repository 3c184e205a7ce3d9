package view

import (
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Tick is what one tick did.
type Tick struct {
	At       Time           `json:"at"`
	Jobs     []Decision     `json:"jobs"`
	Alerts   []Notice       `json:"alerts"` // those that have no channel
	Problems []spec.Problem `json:"problems"`
	Error    *string        `json:"error"` // what it could not record
}

// A Decision is what a tick did about one job.
type Decision struct {
	Name     string      `json:"name"`
	Decision string      `json:"decision"` // run or skip
	Reason   run.Reason  `json:"reason"`
	Detail   *string     `json:"detail"`
	Run      *string     `json:"run"`
	Status   *run.Status `json:"status"`
}

// TickOf returns the view of a tick's report.
func TickOf(r tick.Report, alerts []event.Notice) Tick {
	v := Tick{At: Time{r.At}, Jobs: []Decision{}, Alerts: NoticesOf(alerts), Problems: List(r.Problems)}
	if r.Trouble != nil {
		v.Error = Maybe(r.Trouble.Error())
	}
	for _, e := range r.Entries {
		d := Decision{Name: e.Name, Decision: "skip", Reason: e.Reason, Detail: Maybe(e.Detail)}
		if e.Ran {
			d.Decision = "run"
		}
		if e.Run != nil {
			d.Run, d.Status = Maybe(e.Run.ID()), &e.Run.Status
			if e.Run.Error != "" {
				d.Detail = &e.Run.Error
			}
		}
		v.Jobs = append(v.Jobs, d)
	}
	return v
}
