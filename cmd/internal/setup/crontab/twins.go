package crontab

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// A Twin is a line that still runs, and the job that was imported from it.
type Twin struct {
	Line int
	Job  *spec.Job
}

// A pairing is how the lines of a table go with the jobs of a set.
type pairing struct {
	twins     []Twin
	copies    []int    // retired lines that someone has written again, live
	abandoned []int    // other retired lines that no job stands for
	strangers []string // imported jobs that have no line, live or retired
}

// pair gives jobs to equal lines in order. If there are too few jobs for that, the
// retired lines go without, so that no job runs beside its live line.
func (t Table) pair(set *spec.Set) (p pairing) {
	made := originsOf(set)
	whole, _ := t.Revived()
	entries := parse(whole.String(), false)
	isRetired := func(e entry) bool { return strings.HasPrefix(t[e.line-1], retired) }
	liveBelow, hasLive := map[string]int{}, map[string]bool{}
	for _, e := range entries {
		if !isRetired(e) {
			liveBelow[e.text]++
			hasLive[e.text] = true
		}
	}
	for _, e := range entries {
		switch {
		case !isRetired(e):
			liveBelow[e.text]--
			if j := made.take(e); j != nil {
				p.twins = append(p.twins, Twin{e.line, j})
			}
		case len(made[e.text]) > liveBelow[e.text]:
			made.take(e)
		case hasLive[e.text]:
			p.copies = append(p.copies, e.line)
		default:
			p.abandoned = append(p.abandoned, e.line)
		}
	}
	for _, jobs := range made {
		for _, j := range jobs {
			p.strangers = append(p.strangers, j.Name)
		}
	}
	slices.Sort(p.strangers)
	return p
}

// Twins finds the lines of t that are also jobs, and the imported jobs whose lines t has never had.
func (t Table) Twins(set *spec.Set) (twins []Twin, strangers []string) {
	p := t.pair(set)
	return p.twins, p.strangers
}

// Abandoned returns the numbers of the retired lines that nothing runs.
func (t Table) Abandoned(set *spec.Set) []int { return t.pair(set).abandoned }

// WithoutCopies returns t without the retired lines that have been written again.
func (t Table) WithoutCopies(set *spec.Set) Table {
	kept := slices.Clone(t)
	for _, line := range slices.Backward(t.pair(set).copies) {
		kept = slices.Delete(kept, line-1, line)
	}
	return kept
}

// Left holds the names of the jobs whose lines are live.
type Left map[string]bool

// LeftToCron returns the jobs of set that are twins of t's lines.
func (t Table) LeftToCron(set *spec.Set) Left {
	left := Left{}
	for _, twin := range t.pair(set).twins {
		name, _ := job.SplitInstance(twin.Job.Name)
		left[name] = true
	}
	return left
}

// Has reports whether j is one of them, as loaded at any time and for any host.
func (left Left) Has(j *spec.Job) bool {
	name, _ := job.SplitInstance(j.Name)
	return left[name]
}
