package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

// A folder is what its jobs have in common. Jobs are built in parallel, so
// nothing changes it after newFolder.
type folder struct {
	settings  Settings
	defaults  *node
	budgets   map[string][]*recipe
	providers map[string]definition
	policy    Policy
}

func newFolder(settings Settings, all []*recipe) *folder {
	own := slices.DeleteFunc(slices.Clone(all), (*recipe).packed) // not even a broken pack may pass for a Provider or the Policy
	f := &folder{settings: settings, budgets: claimants(yieldToOwn(ofKind(all, kindBudget))), providers: defineProviders(own)}
	if docs, err := document.Parse(settings.Defaults); err == nil && len(docs) == 1 {
		f.defaults = docs[0].Root
	}
	f.policy = f.definePolicy(own)
	return f
}

// job builds a recipe's job, as far as it can be built, and leaves its
// problems with the recipe.
func (f *folder) job(r *recipe) *Job {
	j, d := newDraft(r, f.settings), decoder{recipe: r}
	inherited := decoder{recipe: &recipe{file: f.settings.File}, quiet: true}
	for _, n := range f.defaults.Entries() {
		if !r.packed() || n.Key != "dir" && n.Key != "workspace" {
			inherited.apply(j, n)
		}
	}
	j.Description = r.root.Get("description").Text()
	if after := r.root.Get("after").Text(); name.Valid(after) {
		j.After = r.qualify(after)
	}
	if r.unread {
		return &j.Job
	}
	for _, n := range r.root.Entries() {
		d.apply(j, n)
	}
	d.start(j)
	j.Phases = d.phases(r.root)
	d.reconcileRetries(j)
	d.houseFixes(j)
	f.staff(d, j)
	if j.settle(); r.packed() {
		d.enclose(j)
	}
	if r.kind == kindAutomation {
		f.limit(d, j)
		if !r.root.Faulty {
			d.checkRunsPerDay(j)
		}
	}
	if notify := r.root.Get("notify"); notify != nil {
		if d.checkChannels(notify, f.settings); notify.Faulty {
			j.Notify = Notify{} // so that the alert about it is heard
		}
	}
	return &j.Job
}

// start decodes what starts a job, but for `after`, which even a broken recipe has.
func (d decoder) start(j *draft) {
	switch n := d.oneOf(d.root, "schedule", "after", "trigger"); {
	case n == nil:
	case n.Key == "trigger":
		j.Trigger = d.trigger(n)
	case n.Key == "schedule":
		var err error
		if j.Schedule, err = ParseSchedule(d.text(n), j.zone); err != nil {
			d.reject(n, err, `write an interval such as "every 15m", or cron fields such as "0 3 * * *"`)
		} else if byClock := j.Schedule.Every() == 0 && !j.Schedule.AtBoot(); byClock && j.fleetZone && j.zone == "" && !j.EachHost && len(j.Hosts) != 1 {
			d.fail(n, " is in each host's local time, so hosts in different zones would each run it", "name a zone in `timezone`, or one host in `hosts`")
		}
	}
}

// reconcileRetries keeps retry_on_failure from meeting ask or hold. Whichever
// of them came from the Settings' defaults gives way.
func (d decoder) reconcileRetries(j *draft) {
	retry := d.root.Get("retry_on_failure")
	if j.RetryOnFailure > 0 && retry != nil && d.root.Get("if_interrupted") == nil &&
		j.Kind == kindSkill && j.IfInterrupted.needsPerson() {
		j.IfInterrupted = Skip
	}
	strict := j.IfInterrupted
	for _, p := range j.Phases {
		if p.IfInterrupted.needsPerson() {
			strict = p.IfInterrupted
		}
	}
	switch {
	case j.RetryOnFailure == 0 || !strict.needsPerson():
	case retry == nil:
		j.RetryOnFailure = 0
	default:
		d.failRetries(retry, strict)
	}
}

func (d decoder) failRetries(n *node, strict Interruption) {
	d.fail(n, fmt.Sprintf(" cannot be used when if_interrupted is %s, which leaves repeats to a person", strict),
		"remove it, or set `if_interrupted: rerun` if the work is safe to repeat")
}

func (i Interruption) needsPerson() bool { return i == Ask || i == Hold }

// settle fills in the fields whose defaults are other fields.
func (j *draft) settle() {
	for i := range j.Phases {
		p := &j.Phases[i]
		p.IfInterrupted = cmp.Or(p.IfInterrupted, j.IfInterrupted)
		if i == len(j.Phases)-1 {
			p.Proof = append(p.Proof, j.proof...)
		}
	}
	j.Workspace.Mode = cmp.Or(j.Workspace.Mode, Current)
	if j.Workspace.Mode == Worktree {
		j.Workspace.Path = cmp.Or(j.Workspace.Path, j.Dir)
	}
}

func (d decoder) checkChannels(notify *node, s Settings) {
	for _, n := range notify.Get("channels").Items() {
		if _, ok := s.Channels[n.Text()]; !ok {
			d.fail(n, ": there is no channel named "+document.Quote(n.Text()),
				name.Hint(n.Text(), slices.Sorted(maps.Keys(s.Channels)), "define it under `channels` in valid Settings"))
		}
	}
}
