package view

import "github.com/walle/walle/cmd/internal/model/run"

// A Repair is how far a fix phase came.
type Repair struct {
	Phase  int         `json:"phase"`  // from 1
	Result *run.Result `json:"result"` // null while it has not come to an end
	Base   string      `json:"base"`   // the commit that the diff starts from
	Branch *string     `json:"branch"`
	Diff   *string     `json:"diff"` // paths of files
	Report *string     `json:"report"`
	Tracks []Track     `json:"tracks"`
}

// A Track is one check of a repair. One with no tracks of its own has a single one, unnamed.
type Track struct {
	Name     *string      `json:"name"`
	Result   *run.Result  `json:"result"`
	Cause    *run.Cause   `json:"cause"`
	Detail   *string      `json:"detail"`
	Branch   *string      `json:"branch"` // set if it was left out of the merge
	Failures []Failure    `json:"failures"`
	Attempts []FixAttempt `json:"attempts"`
}

// A Failure is a check that did not pass.
type Failure struct {
	Category *string  `json:"category"`
	Error    string   `json:"error"`
	Tests    []string `json:"tests"`
	Places   []string `json:"places"`
}

// A FixAttempt is one call of the fixer.
type FixAttempt struct {
	Failure    int      `json:"failure"` // which of the track's it was for, from 1
	Status     string   `json:"status"`  // kept, undone or unfinished
	Files      []string `json:"files"`
	What       *string  `json:"what"`
	Where      *string  `json:"where"`
	Why        *string  `json:"why"`
	Confidence *string  `json:"confidence"`
	Risk       *string  `json:"risk"`
	Claim      *string  `json:"claim"`
}

func repairsOf(r run.Run) []Repair {
	repairs := []Repair{}
	for _, repair := range r.Repairs {
		v := Repair{repair.Phase + 1, Maybe(repair.Result), repair.Base, Maybe(repair.Branch), Maybe(repair.Diff), Maybe(repair.Report), []Track{}}
		for _, t := range repair.Tracks {
			v.Tracks = append(v.Tracks, trackOf(t))
		}
		repairs = append(repairs, v)
	}
	return repairs
}

func trackOf(t run.Track) Track {
	v := Track{Maybe(t.Name), Maybe(t.Result), Maybe(t.Cause), Maybe(t.Detail), Maybe(t.Branch), []Failure{}, []FixAttempt{}}
	for _, f := range t.Failures {
		v.Failures = append(v.Failures, Failure{Maybe(f.Category), f.Error, List(f.Tests), List(f.Places)})
	}
	for _, f := range t.Fixes {
		h, status := f.Hypothesis, "unfinished"
		if f.Commit != "" {
			status = "kept"
		} else if f.Ended {
			status = "undone"
		}
		v.Attempts = append(v.Attempts, FixAttempt{
			f.Failure + 1, status, List(f.Files), Maybe(h.What), Maybe(h.Where), Maybe(h.Why), Maybe(h.Confidence), Maybe(h.Risk), Maybe(f.Claim),
		})
	}
	return v
}
