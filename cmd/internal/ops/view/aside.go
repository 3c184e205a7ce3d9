package view

import (
	"cmp"
	"strings"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// Aside says why this host leaves a job that it has just observed to others, and what
// a person who wants it run should do. Both are empty if it does not.
func Aside(j *spec.Job, r *job.Record, here string) (why, hint string) {
	name, own := job.SplitInstance(j.Name)
	switch {
	case r.Aside == job.Behind:
		return "this host's recipe for it is not the one in force, which is that of " + r.Defined.Host + atRevision(r.Defined.Revision),
			"update the recipes on " + here + "; an edit that is not committed counts only until a later commit"
	case r.Aside == "":
		return "", ""
	case own != "":
		return "it runs only on " + own, "use `walle run " + name + "` on " + own
	case !job.RunsOn(j, here):
		return "it runs only on " + strings.Join(j.Hosts, " or ") + ", and this host is " + here, "use `walle run " + name + "` there"
	}
	if own := r.Objecting[here]; own != "" {
		return "on this host it has " + own, "make those files the same as on the host where it was accepted"
	} else if watcher := r.Triggers.Watch.Host; watcher != "" && r.Again == nil {
		return "its next run is for a file on " + watcher, "use `walle run " + name + "` there"
	}
	return "its unfinished work goes on where its workspace is, on another host", "use `walle run " + name + "` on the host that `walle runs " + name + "` shows"
}

// anyInstance lets another host's instance stand for a job of which this host has none.
func anyInstance(s *site.Site, name string) string {
	if all := s.Instances(name); len(all) > 0 && s.Set.Job(job.Instance(name, s.Here)) == nil {
		return all[0].Name
	}
	return name
}

func atRevision(r job.Revision) string {
	if r.Commit == "" {
		return ""
	}
	return ", at " + ShortCommit(r.Commit)
}

// ShortCommit is enough of a commit's name to know it by.
func ShortCommit(commit string) string { return commit[:min(len(commit), 8)] }

// amongHosts amends an explanation for what only some of a fleet's hosts can do.
func (x explainer) amongHosts(e Explanation, here string) Explanation {
	why, _ := Aside(x.j, x.r, here)
	switch reason := x.v.Reason; {
	case x.r.Stranded != "" && (reason == job.Behind || reason == job.Elsewhere || reason == job.NotDue):
		return Explanation{cmp.Or(why, "it is left to other hosts"), "it runs once a host that may run it ticks", new("walle fleet"), "–", x.r.Stranded}
	case reason == job.Behind:
		then := "the hosts that have that recipe run it, and this one leaves it alone until it has it too"
		return Explanation{why, then, new("walle fleet"), "–", cmp.Or(e.Note, "left to hosts with a later recipe")}
	case reason == job.Elsewhere:
		e.Why, e.Then, e.Fix = "it is due, but "+why, "it runs at the next tick there", nil
	case why != "":
		e.Why += "; " + why
	case len(x.r.Unable) > 0 && x.r.Obstacle == nil:
		e.Why += "; its `requires` or `when` was not met on " + strings.Join(x.r.Unable, ", ") + ", so it is left to the other hosts"
	}
	return e
}
