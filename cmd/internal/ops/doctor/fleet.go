package doctor

import (
	"cmp"
	"slices"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/view"
)

const (
	defaultQuota = 2 << 30 // etcd's own, for a member that does not say
	fullPercent  = 80
	makeRoom     = "on each member: `etcdctl compact REVISION` with the revision from `etcdctl endpoint status -w fields`, then `etcdctl defrag`"
)

// fleetChecks are none for a host that is alone and means to be. Without probe,
// etcd is asked only for records.
func (e *exam) fleetChecks(probe bool) []namedCheck {
	if e.Fleet == nil && e.Barred == nil {
		return nil
	}
	checks := []namedCheck{{"fleet", e.membership}}
	if e.Fleet != nil && e.Fleet.Problem == nil && probe {
		e.members = view.MembersOf(e.Site)
		checks = append(checks, namedCheck{"etcd_members", e.etcdMembers})
		if e.answering = slices.DeleteFunc(slices.Clone(e.members), func(m view.Member) bool { return m.Error != nil }); len(e.answering) > 0 {
			checks = append(checks, []namedCheck{{"etcd_alarms", e.alarms}, {"etcd_quota", e.quota}, {"etcd_compaction", e.compaction}}...)
		}
	}
	if e.Fleet != nil && e.unreachable == nil {
		e.fleet = view.FleetOf(e.Site)
		checks = append(checks, []namedCheck{{"hosts", e.silentHosts}, {"revisions", e.revisions}, {"host_versions", e.hostVersions}, {"clocks", e.clocks}}...)
	}
	return checks
}

func (e *exam) membership() Check {
	problem := e.Barred
	if e.Fleet != nil {
		problem = cmp.Or(e.InForce(), problem)
	}
	switch kept := view.UnpublishedOf(e.Site); {
	case problem != nil:
		detail, hint := words.SplitHint(problem)
		if len(kept) > 0 {
			detail += "; this host keeps " + words.Count(len(kept), "result") + " until it can be published"
		}
		return found(Error, cmp.Or(hint, "see that etcd runs, and that the Settings' `fleet` is right; nothing starts here until then"), "%s", detail)
	case e.Set.Settings.Fleet == nil:
		return found(Warning, "update this host's recipes, or leave with `walle fleet pull`", "the Settings name no fleet, but this host is still in one")
	case len(kept) > 0:
		return found(Warning, "walle tick", "this host keeps %s that etcd has yet to take, such as that of %s", words.Count(len(kept), "result"), kept[0].Run)
	}
	return ok("this host is " + e.Here + ", under the prefix " + e.Fleet.Prefix)
}

func (e *exam) etcdMembers() Check {
	var down []string
	for _, m := range e.members {
		if m.Error != nil {
			down = append(down, m.Endpoint+" ("+words.Line(*m.Error, 200)+")")
		}
	}
	if len(down) == 0 {
		return ok(words.Count(len(e.members), "endpoint") + ", all answering")
	}
	status := Warning
	if len(e.answering) == 0 {
		status = Error
	}
	return found(status, "start it, or take it out of `endpoints`; etcd stops when it loses half of its members", "not answering: %s", some(down))
}

func (e *exam) alarms() Check {
	var raised []string
	for _, m := range e.answering {
		raised = append(raised, m.Alarms...)
	}
	switch {
	case slices.Contains(raised, "CORRUPT"):
		return found(Error, "replace the member that `etcdctl alarm list` names, then `etcdctl alarm disarm`", "etcd has found a member's data corrupt (CORRUPT)")
	case len(raised) > 0:
		return found(Error, makeRoom+"; then `etcdctl alarm disarm`", "etcd is full and takes no writes (NOSPACE), so nothing starts")
	}
	return ok("etcd has raised no alarm")
}

func (e *exam) quota() Check {
	percent := func(m view.Member) int64 { return 100 * *m.Bytes / cmp.Or(view.Or(m.QuotaBytes), defaultQuota) }
	fullest := slices.MaxFunc(e.answering, func(a, b view.Member) int { return cmp.Compare(percent(a), percent(b)) })
	if percent(fullest) >= fullPercent {
		return found(NeedsYou, makeRoom+"; or raise --quota-backend-bytes, or lower retention in Settings", "%s holds %s, and takes no writes once full", fullest.Endpoint, fullest.Size())
	}
	return ok("the fullest member holds " + fullest.Size())
}

func (e *exam) compaction() Check {
	if slices.ContainsFunc(e.answering, func(m view.Member) bool { return *m.Compacted }) {
		return ok("etcd has dropped old revisions")
	}
	return found(Warning, "start each member with --auto-compaction-retention=1h; if it has that, this clears within the first two hours",
		"etcd has never compacted, so it keeps every write and will fill up")
}

func (e *exam) hosts(describe func(view.Host) string) (found []string) {
	for _, h := range e.fleet.Hosts {
		if text := describe(h); text != "" {
			found = append(found, h.Name+" ("+text+")")
		}
	}
	return found
}

func (e *exam) silentHosts() Check {
	if !slices.ContainsFunc(e.fleet.Hosts, func(h view.Host) bool { return h.Name == e.Here }) {
		return found(Warning, "run `walle install`", "this host, %s, has not ticked in the fleet yet", e.Here)
	}
	silent := e.hosts(func(h view.Host) string { return when(!h.Ticking, words.Relative(h.LastTickAt.Time, e.now)) })
	if len(silent) > 0 {
		return found(Warning, "run `walle doctor` there; for one that is gone for good, `walle fleet forget HOST`", "no longer ticking: %s", some(silent))
	}
	return ok(words.Count(len(e.fleet.Hosts), "host") + ", all ticking")
}

func (e *exam) revisions() Check {
	behind := e.hosts(func(h view.Host) string {
		return when(h.Behind, cmp.Or(view.ShortCommit(view.Or(h.Revision)), "not in git"))
	})
	if len(behind) > 0 {
		return found(Warning, "update the recipes there; until then they leave the jobs that changed to the other hosts", "with older recipes: %s", some(behind))
	}
	return ok("no host has older recipes than another")
}

func (e *exam) hostVersions() Check {
	if slices.ContainsFunc(e.fleet.Hosts, func(h view.Host) bool { return h.Walle != e.fleet.Hosts[0].Walle }) {
		return found(Warning, "run `walle update` on the older ones", "the hosts run different versions of walle: %s", some(e.hosts(func(h view.Host) string { return h.Walle })))
	}
	return ok("the hosts all run one version of walle")
}

func (e *exam) clocks() Check {
	if skewed := e.hosts(view.Host.Skew); len(skewed) > 0 {
		return found(Warning, "keep every host's clock with NTP; until then slots start by the fastest", "clocks that differ from this host's: %s", some(skewed))
	}
	return ok("no host's clock is known to differ from this one's")
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}
