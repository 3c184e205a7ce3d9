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
	copies    []int    // retired lines that someone has written again, live, to the same effect
	abandoned []int    // other retired lines that no job stands for
	strangers []string // imported jobs that have no line, live or retired
}

// pair gives jobs to equal lines in order. If there are too few jobs for that, a live line
// takes the place of a retired one under the same variables. Any other is cron's own work.
func (t Table) pair(set *spec.Set) (p pairing) {
	made := originsOf(set)
	whole, _ := t.Revived()
	isRetired := func(e entry) bool { return strings.HasPrefix(t[e.line-1], retired) }
	equal := map[string][]entry{}
	for _, e := range parse(whole.String(), false) {
		equal[e.text] = append(equal[e.text], e)
	}
	for text, lines := range equal {
		owed := slices.DeleteFunc(slices.Clone(lines), func(e entry) bool { return !isRetired(e) })
		for _, live := range slices.Backward(slices.DeleteFunc(slices.Clone(lines), isRetired)) {
			if len(lines) <= len(made[text]) {
				break
			}
			spare := live
			if i := slices.IndexFunc(owed, func(e entry) bool { return e.vars.key() == live.vars.key() }); i >= 0 {
				spare, p.copies = owed[i], append(p.copies, owed[i].line)
				owed = slices.Delete(owed, i, i+1)
			}
			lines = slices.DeleteFunc(lines, func(e entry) bool { return e.line == spare.line })
		}
		for _, e := range lines {
			if j := made.take(e); j != nil && !isRetired(e) {
				p.twins = append(p.twins, Twin{e.line, j})
			} else if j == nil && isRetired(e) {
				p.abandoned = append(p.abandoned, e.line)
			}
		}
	}
	slices.SortFunc(p.twins, func(a, b Twin) int { return a.Line - b.Line })
	slices.Sort(p.copies)
	slices.Sort(p.abandoned)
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
