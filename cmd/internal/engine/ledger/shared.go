package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// These gather what the rules for a record that several hosts share need to know.

// Spread puts in place of each job that runs once on every host its instances, such as backup@web1.
func (l *Ledger) Spread(set *spec.Set) {
	perHost := func(j *spec.Job) bool { return j.EachHost || l.Fleet != nil && j.Schedule.AtBoot() }
	if !slices.ContainsFunc(set.Jobs, perHost) {
		return
	}
	var jobs []*spec.Job
	hosts := l.HostNames()
	for _, j := range set.Jobs {
		if !perHost(j) {
			jobs = append(jobs, j)
			continue
		}
		among := hosts
		if !slices.ContainsFunc(hosts, func(host string) bool { return job.RunsOn(j, host) }) {
			among = j.Hosts // or it would vanish, and nobody would hear
		}
		for _, host := range among {
			if instance := *j; job.RunsOn(j, host) {
				instance.Name = job.Instance(j.Name, host)
				jobs = append(jobs, &instance)
			}
		}
	}
	slices.SortFunc(jobs, func(a, b *spec.Job) int { return strings.Compare(a.Name, b.Name) })
	set.Jobs = jobs
}

// JitterSeed is what makes a job's jitter differ between machines. In a fleet all must agree on it.
func (l *Ledger) JitterSeed() string {
	if l.Fleet != nil {
		return ""
	}
	return l.Host
}

// Elsewhere reports whether a run was on another host, which has its processes, log and workspace.
func (l *Ledger) Elsewhere(r run.Run) bool { return r.Host != "" && r.Host != l.Here }

// define makes this host's recipe the one in force, if it may. It reports whether it
// now is, and whether that is new.
func (l *Ledger) define(s Subject, r *job.Record, now time.Time) (inForce, changed bool) {
	was := r.Defined
	next := job.Definition{Host: l.Here, EditedAt: was.EditedAt, At: now, Unfit: true}
	if j := s.Job; j != nil {
		next.Digest, next.OneOff = inspect.Definition(j), job.OneOff(j)
		next.Unfit = len(j.Problems) > 0 || !job.RunsOn(j, l.Here)
	}
	if was.Host != "" && was.Digest == next.Digest {
		// A command between a pull and the next tick defines a job under the commit before.
		if r.Differs(l.Here, false); len(r.Differing) > 0 {
			r.Defined.Revision = slices.MaxFunc([]job.Revision{was.Revision, l.LastTick().Revision}, job.Revision.Compare)
		}
		return true, false
	}
	if _, host := job.SplitInstance(s.Name); s.Job == nil && host != "" && host != l.Here && l.author(host) != job.Forgotten {
		return false, false // that host may have joined since the jobs were spread
	}
	if next.Revision = l.LastTick().Revision; s.Job != nil {
		next.EditedAt = inspect.EditedAt(s.Job)
	}
	if !was.YieldsTo(next, l.author(was.Host)) {
		r.Differs(l.Here, true)
		return false, false
	}
	r.Define(next)
	return true, true
}

// adapt makes this host's facts about a job agree with those of the others. It reports
// whether this host is to leave the job to them.
func (l *Ledger) adapt(j *spec.Job, r *job.Record, facts *job.Facts, redefined bool, now time.Time) (aside bool) {
	facts.Fingerprint.Host, facts.Known, facts.Shared = l.Here, !redefined, true
	if theirs := r.Fix.Fingerprint; !redefined && theirs.Host != "" && theirs.Host != l.Here && l.author(theirs.Host) == job.Ticking {
		facts.Fingerprint = theirs
	}
	facts.HealOff = facts.HealOff || l.AnyOther(func(h Host) bool { return h.HealOff })
	if j == nil {
		return false
	}
	aside = !l.mayRun(j, r, l.Here)
	if j.RequireAcceptance && len(j.Problems) == 0 {
		common, own := l.objections(j)
		if aside || common != "" {
			own = ""
		}
		if common != "" && common != authority.NotAccepted {
			common += " (on " + r.Defined.Host + ")" // another host may have it as it was accepted
		}
		r.Objects(l.Here, own)
		if facts.Unaccepted, aside = common, aside || own != ""; common == "" && aside && len(l.candidates(j, r)) == 0 {
			facts.Unaccepted = r.Objection()
		}
	}
	if host := r.FileHost(j, now); host != "" && slices.Contains(l.candidates(j, r), host) {
		return true
	}
	return aside
}

// candidates returns the other hosts that are ticking and may run a job as it is defined.
func (l *Ledger) candidates(j *spec.Job, r *job.Record) (names []string) {
	hosts, _ := l.Hosts() // a store that is out of reach fails the write too
	for _, h := range hosts {
		if h.Name != l.Here && h.Ticking && r.CountsOn(h.Name) && (j == nil || l.mayRun(j, r, h.Name)) {
			names = append(names, h.Name)
		}
	}
	return names
}

// mayRun adds to a job's own `hosts` that work which cannot start afresh goes on where its workspace is.
func (l *Ledger) mayRun(j *spec.Job, r *job.Record, host string) bool {
	if again := r.Again; again != nil && again.Reason == run.Reclaim && again.From > 0 && !job.Repeatable(j) {
		from, err := l.Run(*r, again.From)
		if err == nil && from.Host != "" && from.Workspace != "" && len(from.Completed()) > 0 && l.lists(from.Host) {
			return host == from.Host
		}
	}
	return job.RunsOn(j, host)
}

// standAside has this host leave a job alone, and tells a person if every host does.
func (l *Ledger) standAside(s Subject, r *job.Record, why run.Reason, now time.Time) {
	r.Aside = why
	_, owner := job.SplitInstance(s.Name)
	if l.Fleet == nil && r.Defined.Host != "" {
		r.Strand("the fleet's state was pulled to "+l.Here+", which is not one of its `hosts`", now)
	}
	if l.Fleet == nil || r.Defined.OneOff || r.Defined.Fresh(now) || owner != "" && r.CountsOn(owner) && l.lists(owner) { // its silence is told by itself
		return
	}
	j, message := s.Job, "none of the hosts that may run it is ticking"
	if why == job.Behind {
		j, message = nil, "every host that is ticking has an older recipe than "+r.Defined.Host+" had; update them, or run `walle fleet forget "+r.Defined.Host+"`"
	} else if len(r.Differing) > 0 {
		message += " with the recipe that " + r.Defined.Host + " has"
	}
	if len(l.candidates(j, r)) == 0 {
		r.Strand(message, now)
	}
}

// wantedElsewhere reports whether another host may still have a recipe that is gone here.
func (l *Ledger) wantedElsewhere(r job.Record) bool {
	return l.Fleet != nil && (r.Defined.Fresh(l.Clock.Now()) || slices.ContainsFunc(r.Differing, l.lists))
}

// Check is for use inside a Change: it records what this host's checks of a job found.
func (l *Ledger) Check(j *spec.Job, r *job.Record, found *job.Obstacle, now time.Time) {
	if l.Fleet == nil {
		r.Check(j, found, now)
	} else {
		r.CheckAmong(j, l.Here, l.candidates(j, r), found, now)
	}
}

// Watches reports whether this host looks at a job's trigger. A file is one host's,
// and another's sight of the same path would be an edge at every tick.
func (l *Ledger) Watches(j *spec.Job, r *job.Record) bool {
	watcher := r.Triggers.Watch.Host
	return l.Fleet == nil || j.Trigger.File == nil || watcher == "" || watcher == l.Here || !slices.Contains(l.candidates(j, r), watcher)
}

// Minds reports whether it is for this host to say if a job's leftovers are gone.
func (l *Ledger) Minds(r job.Record) bool {
	return r.LeftoversOn == "" || r.LeftoversOn == l.Here || l.author(r.LeftoversOn) != job.Ticking
}
