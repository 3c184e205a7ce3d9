// Package keeper runs jobs. A keeper is a child walle process that holds a job's
// lease, claims a run, walks its phases, ends its processes and publishes the
// result, whatever becomes of the tick or command that started it. It does not
// choose which jobs to look at.
package keeper

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Arg is the first argument that makes walle a keeper.
const Arg = "keeper"

// An Order asks a keeper to decide on one job and, if it may, run it.
type Order struct {
	Job       *spec.Job     `json:"job"`
	Recipes   string        `json:"recipes"` // the folder
	Settings  spec.Settings `json:"settings"`
	Followers []string      `json:"followers,omitempty"`

	// Reason is Manual or Probe for a person's command, which waits for a seat and
	// has its output streamed. It is empty for a tick.
	Reason run.Reason `json:"reason,omitempty"`
	Stay   bool       `json:"stay,omitempty"`   // it goes on waiting even if the person has gone
	From   int        `json:"from,omitempty"`   // a run to go on from
	SeenAt time.Time  `json:"seen_at,omitzero"` // when the tick found the job due
}

// NewOrder returns the order for a job of a set.
func NewOrder(set *spec.Set, j *spec.Job, followers []string) Order {
	settings := set.Settings
	settings.Defaults = "" // already in the job
	return Order{Job: j, Recipes: set.Dir, Settings: settings, Followers: followers}
}

// A Report is one message from a keeper. The last for an order has a Result.
type Report struct {
	Queued  string   `json:"queued,omitempty"` // what a person's command is waiting for
	Started *run.Run `json:"started,omitempty"`
	Stdout  []byte   `json:"stdout,omitempty"`
	Stderr  []byte   `json:"stderr,omitempty"`
	Result  *Result  `json:"result,omitempty"`

	sent chan struct{}
}

// A Result is how an order ended.
type Result struct {
	Reason   run.Reason `json:"reason,omitempty"` // why the job ran or did not
	Detail   string     `json:"detail,omitempty"` // more on why it did not
	Run      *run.Run   `json:"run,omitempty"`
	NoSeat   bool       `json:"no_seat,omitempty"`  // it is queued for a seat rather than a lock
	NextAt   time.Time  `json:"next_at,omitzero"`   // the job's next chance to run
	Error    string     `json:"error,omitempty"`    // walle's own trouble, not the job's
	Retiring bool       `json:"retiring,omitempty"` // the keeper takes no more orders
}
