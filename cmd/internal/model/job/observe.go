package job

import (
	"maps"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Facts are what the engine found out about a job beyond its recipe.
type Facts struct {
	Host        string // what its jitter goes by
	Known       bool   // another host has observed this same recipe, perhaps at another path
	Shared      bool   // other hosts write its record, each by its own clock
	Boot        string // differs from one boot of the host to the next
	Recipe      string // a digest of the job as loaded
	HealOff     bool
	Unaccepted  string      // why the job may not run as written
	Fingerprint Fingerprint // needed only while the job is failing
}

// A Fingerprint changes when something that could mend a failing job does.
type Fingerprint struct {
	Source   string `json:"source"`             // the recipe, its scripts and its env file
	Required string `json:"required,omitempty"` // the files that it requires
	Host     string `json:"host,omitempty"`     // in a fleet, whose files those are
}

// Fix tracks the extra probe that a failing job gets when its cause may be gone.
type Fix struct {
	Fingerprint Fingerprint `json:"fingerprint"`         // as of the last failure or the last extra probe granted
	GrantedAt   time.Time   `json:"granted_at,omitzero"` // set while an extra probe is owed
	Unblocked   bool        `json:"unblocked,omitempty"` // a failing check has begun to pass
	OutsideAt   time.Time   `json:"outside_at,omitzero"` // when a change outside the job last earned one
}

// Observe brings the record up to date with the recipe, the facts and the clock.
// A nil j means that the recipe is gone. Observing twice changes nothing more.
func (r *Record) Observe(j *spec.Job, f Facts, now time.Time) {
	r.rewind(now, f.Shared)
	if j == nil {
		r.vanish(now)
		return
	}
	if f.Known && invalid(j) && r.State == Invalid { // its problems are on record, in that host's words
		return
	}
	if r.Name, r.Recipe = j.Name, f.Recipe; !f.Known || r.File == "" {
		r.File = j.File
	}
	if !r.MissingAt.IsZero() {
		r.MissingAt = time.Time{}
		r.Slots.letGo(now)
	}
	if !invalid(j) && r.Damage == nil {
		r.Unaccepted = f.Unaccepted
		r.observeSwitch(j, now)
		r.HealOff = f.HealOff && r.Breaker.Open()
		r.observeWork(j, f, now)
	}
	r.review(j, now)
}

// observeSwitch acts when the job is switched off or on, by recipe or by command.
func (r *Record) observeSwitch(j *spec.Job, now time.Time) {
	off := r.Disabled || r.WithCron || !j.Enabled || j.Deprecated != ""
	switch {
	case off && !r.Off:
		r.dropPending("it was switched off", now)
		r.Again, r.Obstacle, r.Unready, r.Checked = nil, nil, "", ""
		r.QueuedAt, r.Slots.Owed, r.Triggers.Watch = time.Time{}, false, Watch{}
	case !off && r.Off:
		r.ActiveAt = time.Time{}
		r.Slots.letGo(now)
		r.reset(now)
	}
	r.Off = off
}

func (r *Record) observeWork(j *spec.Job, f Facts, now time.Time) {
	if r.Off || r.Unaccepted != "" {
		return
	}
	if r.ActiveAt.IsZero() {
		r.ActiveAt = now
	}
	r.Slots.follow(j, f.Host, now)
	r.Slots.observeBoot(j, f.Boot, now)
	r.Triggers.follow(j)
	if r.owes(run.Retry) && r.Again.Retries > j.RetryOnFailure { // the recipe has taken back its word
		r.Again.Reason = ""
	}
	if r.Live == nil && r.Breaker.Failures > 0 {
		r.Fix.observe(f.Fingerprint, now)
	}
	if !r.NeedsCheck(j, now).Any() {
		r.Obstacle = nil
	}
	if !r.work(j, now).Run {
		r.QueuedAt, r.Slots.Owed = time.Time{}, false
	}
}

// observe grants an extra probe for an edit, or at most hourly for a change
// outside the job, which may come and go by itself. One that is already owed
// keeps its time, and with it the slots that have fallen due since.
func (x *Fix) observe(seen Fingerprint, now time.Time) {
	if x.Fingerprint.Source == "" { // nothing to compare with
		x.Fingerprint = seen
	}
	granted := sooner(x.GrantedAt, now)
	switch outside := x.Unblocked || seen.Required != x.Fingerprint.Required; {
	case seen.Source != x.Fingerprint.Source:
		*x = Fix{Fingerprint: seen, GrantedAt: granted, OutsideAt: x.OutsideAt}
	case outside && now.Sub(x.OutsideAt) >= time.Hour:
		*x = Fix{Fingerprint: seen, GrantedAt: granted, OutsideAt: now}
	}
}

func (r *Record) vanish(now time.Time) {
	if !r.MissingAt.IsZero() {
		return
	}
	r.MissingAt, r.Recipe = now, ""
	r.Triggers.dropAfters() // events from outside wait, since it may be back after a switch of branch
	o := event.Owner{Job: r.Name}
	if r.NeverWorked() {
		r.Set(o, nil, now)
		return
	}
	holding := maps.Clone(r.Raised) // but for what was wrong with the recipe itself
	maps.DeleteFunc(holding, func(_ string, c event.Condition) bool {
		return c.Type == event.Unaccepted || c.Type == event.InvalidRecipe
	})
	r.Set(o, holding, now)
	name, _ := SplitInstance(r.Name)
	r.Post(o, event.Event{Alert: !r.Off, Notice: event.Notice{
		Type: event.RecipeMissing,
		Message: "its recipe is gone from " + r.File + ", so it no longer runs; its history is kept. If it was only renamed, add `name: " +
			name + "` to the recipe, or it is a new job with no memory of what this one ran or was held for",
		Next: "walle runs " + r.Name,
	}}, now)
}

// NeverWorked reports whether the record is only of a recipe that was never
// valid, and so is not worth keeping once that recipe is gone.
func (r *Record) NeverWorked() bool {
	return r.State == Invalid && r.LastRun == 0 && r.ActiveAt.IsZero() && r.Damage == nil && !r.Disabled
}

// ClockWentBack reports whether now is too early to follow was.
func ClockWentBack(was, now time.Time) bool { return now.Before(was.Add(-unevenness)) }

// rewind keeps a clock that went back from silencing the job: deadlines move
// with it, and slots open again unless they are known to have started.
func (r *Record) rewind(now time.Time, shared bool) {
	if !ClockWentBack(r.At, now) {
		return
	}
	was := r.At
	if shared && was.Sub(now) <= widestSkew {
		was = now
	}
	r.Breaker = r.Breaker.Rewound(was, now)
	for i := range r.Starts {
		r.Starts[i] = r.Starts[i].Add(now.Sub(was))
	}
	past := []*time.Time{&r.Since, &r.ActiveAt, &r.QueuedAt, &r.CronDoubtAt, &r.Fix.GrantedAt, &r.Fix.OutsideAt, &r.LastSuccess.At, &r.Triggers.Watch.FailingAt, &r.Slots.Booted}
	if r.Triggers.Watch.LookedAt.After(now) {
		r.Triggers.Watch.LookedAt = time.Time{}
	}
	if r.Obstacle != nil {
		past = append(past, &r.Obstacle.Since)
	}
	for _, t := range past {
		if t.After(now) {
			*t = now
		}
	}
	for id, c := range r.Raised {
		c.Since = sooner(c.Since, now)
		r.Raised[id] = c
	}
	if current := now.Add(-r.Slots.Offset - fresh); r.Slots.Through.After(current) {
		r.Slots.Through = current
	}
	r.At = now
}
