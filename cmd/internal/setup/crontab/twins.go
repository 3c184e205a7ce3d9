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

func (t Table) isRetired(e entry) bool { return strings.HasPrefix(t[e.line-1], retired) }

// pair gives jobs to equal lines in order.
func (t Table) pair(set *spec.Set) (p pairing) {
	made := originsOf(set)
	whole, _ := t.Revived()
	equal := map[string][]entry{}
	for _, e := range parse(whole.String(), false) {
		equal[e.text] = append(equal[e.text], e)
	}
	for text, all := range equal {
		lines, copies := t.thin(all, len(made[text]))
		p.copies = append(p.copies, copies...)
		for _, e := range lines {
			if j := made.take(e); j != nil && !t.isRetired(e) {
				p.twins = append(p.twins, Twin{e.line, j})
			} else if j == nil && t.isRetired(e) {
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

// thin leaves out one of some equal lines for each live one, while they outnumber their jobs.
// That is a retired copy under the same variables, or else the live line, which is cron's own work.
func (t Table) thin(lines []entry, jobs int) (kept []entry, copies []int) {
	kept = slices.Clone(lines)
	for _, live := range slices.Backward(lines) {
		if len(kept) <= jobs || t.isRetired(live) {
			continue
		}
		i := slices.IndexFunc(kept, func(e entry) bool { return t.isRetired(e) && e.vars.key() == live.vars.key() })
		if i >= 0 {
			copies = append(copies, kept[i].line)
		} else {
			i = slices.IndexFunc(kept, func(e entry) bool { return e.line == live.line })
		}
		kept = slices.Delete(kept, i, i+1)
	}
	return kept, copies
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
