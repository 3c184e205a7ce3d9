package soak

import (
	"time"

	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// Kind marks a soak's report, and names its schema.
const Kind = "soak"

// Unfinished is the status of a soak that has no verdict yet.
const Unfinished matrix.Status = "UNFINISHED"

// A Report is a soak as of its last checkpoint, and all that resuming it needs.
type Report struct {
	Kind   string        `json:"kind"`
	Walle  string        `json:"walle"` // its version
	Status matrix.Status `json:"status"`
	Plan
	StartedAt  view.Time `json:"started_at"`
	UpdatedAt  view.Time `json:"updated_at"`
	FinishedAt view.Time `json:"finished_at"`
	SoakedMS   int64     `json:"soaked_ms"` // without the gaps, or any cycle that one cut short
	Failure    *Failure  `json:"failure"`
	Gaps       []Gap     `json:"gaps"`
	Cycles     []Cycle   `json:"cycles"`
}

// A Plan is what a soak was asked to do.
type Plan struct {
	Seed       uint32   `json:"seed"`
	DurationMS int64    `json:"duration_ms"`
	IntervalMS int64    `json:"interval_ms"` // from the start of one cycle to the next
	Only       []string `json:"only"`        // the matrix's scenarios; none for all
}

// A Failure is why a soak stopped.
type Failure struct {
	Cycle    int    `json:"cycle"`
	Detail   string `json:"detail"`
	Evidence string `json:"evidence"` // a folder
	Replay   string `json:"replay"`   // a command
}

// A Gap is a stretch in which the soak did not run.
type Gap struct {
	Cause string    `json:"cause"` // sleep or restart
	From  view.Time `json:"from"`
	To    view.Time `json:"to"`
}

// A Cycle is one matrix, and one spell of faults in the lasting store.
type Cycle struct {
	N           int           `json:"n"`
	Status      matrix.Status `json:"status"`
	StartedAt   view.Time     `json:"started_at"`
	DurationMS  int64         `json:"duration_ms"`
	Scenarios   int           `json:"scenarios"`
	CrashPoints *int          `json:"crash_points"`
	Store       *Spell        `json:"store"` // nil if the matrix failed first
}

// A Spell is what the lasting store went through in one cycle, and what it came to.
type Spell struct {
	Ticks             int            `json:"ticks"`
	Faults            map[string]int `json:"faults"` // how many of each kind struck
	StateBytes        int64          `json:"state_bytes"`
	StateFiles        int            `json:"state_files"`
	TickMedianMS      *int64         `json:"tick_median_ms"` // of the ticks that met no injected fault
	TickMaxMS         *int64         `json:"tick_max_ms"`
	LeftoverProcesses int            `json:"leftover_processes"`
}

// Finished reports whether the soak has its verdict.
func (r Report) Finished() bool { return r.Status != Unfinished }

func duration(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

func stamp(t time.Time) view.Time { return view.Time{Time: t} }
