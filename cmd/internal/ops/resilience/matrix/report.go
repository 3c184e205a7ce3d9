package matrix

import (
	"time"

	"github.com/walle/walle/cmd/internal/ops/view"
)

// Kind marks a matrix's report, and names its schema.
const Kind = "matrix"

// A Status is a verdict.
type Status string

// The verdicts.
const (
	Pass Status = "PASS"
	Fail Status = "FAIL"
)

// A Report is the outcome of one matrix.
type Report struct {
	Kind        string    `json:"kind"`
	Walle       string    `json:"walle"` // its version
	Status      Status    `json:"status"`
	StartedAt   view.Time `json:"started_at"`
	DurationMS  int64     `json:"duration_ms"`
	CrashPoints *int      `json:"crash_points"` // known only once crash_sweep has passed
	Scenarios   []Result  `json:"scenarios"`
}

// A Result is the outcome of one scenario.
type Result struct {
	Name       string  `json:"name"`
	Status     Status  `json:"status"`
	DurationMS int64   `json:"duration_ms"`
	Detail     string  `json:"detail"`   // what held, or the first thing that did not
	Evidence   *string `json:"evidence"` // the folder of a scenario that failed

	crashPoints int
}

func report(version string, began time.Time, results []Result) Report {
	r := Report{
		Kind: Kind, Walle: version, Status: Pass, Scenarios: results,
		StartedAt: view.Time{Time: began}, DurationMS: time.Since(began).Milliseconds(),
	}
	for _, result := range results {
		if result.Status == Fail {
			r.Status = Fail
		} else if result.crashPoints > 0 {
			r.CrashPoints = &result.crashPoints
		}
	}
	return r
}
