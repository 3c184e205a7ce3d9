package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

// link checks jobs against each other, and returns one for each name, in order.
func link(recipes []*recipe) []*Job {
	groups := claimants(recipes)
	names := slices.Sorted(maps.Keys(groups))
	owners := make(map[string]*recipe, len(groups))
	for _, n := range names {
		owners[n] = groups[n][0]
	}
	checkAfter(names, owners)

	jobs := make([]*Job, len(names))
	for i, n := range names {
		jobs[i] = owners[n].job
		for _, r := range groups[n] {
			jobs[i].Problems = append(jobs[i].Problems, r.problems...)
		}
		sortProblems(jobs[i].Problems)
		jobs[i].Problems = jobs[i].Problems[:min(len(jobs[i].Problems), maxProblems)]
	}
	return jobs
}

// claimants groups recipes by name, and reports duplicates. A guessed name
// counts only where no recipe is sure of it.
func claimants(recipes []*recipe) map[string][]*recipe {
	groups := make(map[string][]*recipe, len(recipes))
	for _, r := range recipes {
		group := groups[r.name]
		switch {
		case len(group) == 0 || group[0].guessed && !r.guessed:
			groups[r.name] = []*recipe{r}
		case group[0].guessed == r.guessed:
			groups[r.name] = append(group, r)
			if !r.guessed {
				r.reportDuplicate(group[0])
			}
		}
	}
	return groups
}

func (r *recipe) reportDuplicate(first *recipe) {
	noun := "job"
	if !r.isJob() {
		noun = r.kind
	}
	r.report(r.root.Fault(fmt.Sprintf("%s %q is defined twice: at %s and at %s", noun, r.name, first.place(), r.place()),
		"give one of them another `name`, which is otherwise that of its file"))
}

// checkAfter reports each `after` that names no job or leads back to its own.
func checkAfter(names []string, owners map[string]*recipe) {
	reachedFrom := make(map[*recipe]string)
	missing := 0
	for _, start := range names {
		var chain []*recipe
		r := owners[start]
		for ; r != nil && reachedFrom[r] == ""; r = owners[r.job.After] {
			reachedFrom[r] = start
			chain = append(chain, r)
			if after := r.job.After; after != "" && owners[after] == nil {
				hint := "give the name of a job in the recipe folder"
				if missing++; missing <= maxProblems { // each search reads every name
					hint = name.Hint(after, names, hint)
				}
				r.reportAfter(fmt.Sprintf("after: there is no job named %q", after), hint)
			}
		}
		if reachedFrom[r] == start {
			reportCycle(chain[slices.Index(chain, r):])
		}
	}
}

func reportCycle(cycle []*recipe) {
	const shown = 10
	var steps []string
	for _, r := range cycle[:min(len(cycle), shown)] {
		steps = append(steps, fmt.Sprintf("%s (%s)", r.name, r.place()))
	}
	if len(cycle) > shown {
		steps = append(steps, fmt.Sprintf("%d more", len(cycle)-shown))
	}
	message := "after: the jobs wait for each other in a cycle: " + strings.Join(append(steps, cycle[0].name), " after ")
	for _, r := range cycle {
		r.reportAfter(message, "give one of them a schedule in place of `after`")
	}
}

func (r *recipe) reportAfter(message, hint string) {
	r.report(document.Fault{Line: r.root.Get("after").Line, Message: message, Hint: hint})
}
