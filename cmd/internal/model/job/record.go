// Package job holds a job's record and every rule that moves it: what is due,
// what a result means, and what a person must be told. The rules take the time
// as an argument and touch no disk, clock or process.
package job

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/breaker"
)

// RecentRuns is how many results a record keeps.
const RecentRuns = 20

const day = 24 * time.Hour

// A Record is all that walle knows of a job, and its one commit point: a result,
// the breaker's move and the events that follow are written together.
type Record struct {
	Name   string    `json:"name"`
	File   string    `json:"file,omitempty"`   // where its recipe was last seen
	Recipe string    `json:"recipe,omitempty"` // a digest of the recipe as last observed
	At     time.Time `json:"at"`               // when it was written; every deadline below is relative to this

	State State     `json:"state"`
	Since time.Time `json:"since"` // when State last changed

	Disabled   bool      `json:"disabled,omitempty"`  // by command; the recipe can also switch it off
	WithCron   bool      `json:"with_cron,omitempty"` // cron still runs the line that it was imported from
	Off        bool      `json:"off,omitempty"`       // disabled or deprecated, when last observed
	ActiveAt   time.Time `json:"active_at,omitzero"`  // when it was first able to run, or last switched on
	MissingAt  time.Time `json:"missing_at,omitzero"` // when its recipe vanished
	Unaccepted string    `json:"unaccepted,omitempty"`
	Damage     *Damage   `json:"damage,omitempty"`
	Hold       *Hold     `json:"hold,omitempty"`

	CronOn      []string  `json:"cron_on,omitempty"`    // the hosts whose crontabs have its line; without WithCron, a person has overruled that
	CronDoubt   string    `json:"cron_doubt,omitempty"` // why there is no telling whether the first of them still has it
	CronDoubtAt time.Time `json:"cron_doubt_at,omitzero"`

	Slots    Slots       `json:"slots,omitzero"`
	Triggers Triggers    `json:"triggers,omitzero"`
	Again    *Again      `json:"again,omitempty"`
	Starts   []time.Time `json:"starts,omitempty"`   // within the last day; kept only under a budget
	QueuedAt time.Time   `json:"queued_at,omitzero"` // since when due work has had no seat or lock
	Waiter   run.Process `json:"waiter,omitzero"`    // the keeper in which a person's run waits for those, if it is alive

	Obstacle  *Obstacle `json:"obstacle,omitempty"`  // what the last check found
	Checked   string    `json:"checked,omitempty"`   // the requirements as written when they were last checked
	Unready   string    `json:"unready,omitempty"`   // what the last run said when it exited 78
	Leftovers string    `json:"leftovers,omitempty"` // why a second copy may not start

	Defined     Definition        `json:"defined,omitzero"`
	Differing   []string          `json:"differing,omitempty"` // the hosts that have been seen with another recipe
	Objecting   map[string]string `json:"objecting,omitempty"` // by host, why its own files are not the accepted ones
	Unable      []string          `json:"unable,omitempty"`    // the hosts whose checks have failed since the last start
	Nearest     *Obstacle         `json:"nearest,omitempty"`   // what the one of them that came nearest to running it found
	Stranded    string            `json:"stranded,omitempty"`  // why no host that is ticking may run it
	LeftoversOn string            `json:"leftovers_on,omitempty"`
	Aside       run.Reason        `json:"-"` // why the host that has just observed it leaves it to others

	Breaker breaker.Breaker `json:"breaker,omitzero"`
	Fix     Fix             `json:"fix,omitzero"`
	HealOff bool            `json:"heal_off,omitempty"` // an open breaker is to stay open

	Live        *Live     `json:"live,omitempty"`
	LastRun     int       `json:"last_run,omitempty"` // the highest n ever claimed
	Recent      []run.Run `json:"recent,omitempty"`   // results, oldest first
	Synced      int       `json:"synced,omitempty"`   // history is durable through this n; only those results may leave Recent
	Lifetime    Tally     `json:"lifetime,omitzero"`
	LastSuccess Mark      `json:"last_success,omitzero"`
	Streak      []int     `json:"streak,omitempty"` // the failures in a row, up to the one that opened the breaker
	Opened      []int     `json:"opened,omitempty"` // the Streak that last opened it

	event.Board
}

// A Tally counts results.
type Tally struct {
	OK     int `json:"ok"`
	Failed int `json:"failed"`
}

func (t *Tally) add(r run.Run) {
	switch {
	case r.Status == run.Succeeded:
		t.OK++
	case r.Failure():
		t.Failed++
	}
}

// A Mark points at a past run.
type Mark struct {
	N  int       `json:"n"`
	At time.Time `json:"at"`
}

// Damage is the tombstone of a record that could not be read. The job does not
// run until it is restored.
type Damage struct {
	Cause string `json:"cause"`
}

// A Hold keeps a job from running until a person reconciles one of its runs.
type Hold struct {
	N        int  `json:"n"`
	Reviewed bool `json:"reviewed,omitempty"`
}

// Again is work whose run failed, and which may run once more.
type Again struct {
	run.Work
	Reason run.Reason `json:"reason,omitempty"` // Retry or Reclaim; empty if it waits for a probe
}

// Live is the run in progress. It carries the rules that it started under, so
// that its loss can be judged even if the recipe is gone.
type Live struct {
	run.Run
	Marker string `json:"marker"`           // in the environment of every process of the run
	Cancel bool   `json:"cancel,omitempty"` // a person asked for it to stop
	Rules  Rules  `json:"rules"`
}

// Rules are the parts of a recipe that say what a result means.
type Rules struct {
	Breaker     breaker.Policy      `json:"breaker"`
	Interrupted []spec.Interruption `json:"if_interrupted"`    // for each phase
	Prompts     []int               `json:"prompts,omitempty"` // the phases that are
	Pool        string              `json:"pool,omitempty"`    // the Budget whose pool it has a reservation in
	Retries     int                 `json:"retries,omitempty"`
	Reclaims    int                 `json:"reclaims,omitempty"`
	Ceilings    bool                `json:"ceilings,omitempty"` // running out of time needs a person
	Owner       event.Owner         `json:"owner"`
}

// RulesOf returns the rules for a run of j.
func RulesOf(j *spec.Job) Rules {
	rules := Rules{Breaker: policy(j), Retries: j.RetryOnFailure, Reclaims: 1, Owner: owner(j)}
	for i, p := range j.Phases {
		if rules.Interrupted = append(rules.Interrupted, p.IfInterrupted); p.Prompt != "" {
			rules.Prompts = append(rules.Prompts, i)
		}
	}
	if j.Budget != nil {
		rules.Reclaims, rules.Ceilings = j.Budget.MaxRetries, true
	}
	if j.Agent != nil && rules.Reclaims > 0 {
		rules.Reclaims = max(rules.Reclaims, len(j.Agent.Routes)-1) // each model gets its go
	}
	if Pooled(j) {
		rules.Pool = j.Budget.Name
	}
	return rules
}

// Pooled reports whether a job's runs draw on a pool.
func Pooled(j *spec.Job) bool { return j.Agent != nil && !j.Budget.Pool.IsZero() }

func policy(j *spec.Job) breaker.Policy {
	b := j.Breaker
	return breaker.Policy{Failures: b.Failures, Backoff: b.Backoff, Probes: b.Probes, KeepProbing: b.KeepProbing, Seed: j.Name}
}

func owner(j *spec.Job) event.Owner {
	if invalid(j) {
		return event.Owner{Job: j.Name} // its `notify` may be what is wrong
	}
	return event.Owner{Job: j.Name, Channels: j.Notify.Channels, Types: j.Notify.Events}
}

func invalid(j *spec.Job) bool { return len(j.Problems) > 0 }

// OneOff reports whether a job was given on the command line, and so has no recipe file.
func OneOff(j *spec.Job) bool { return j.Origin.Recipes == "" }

// Repeatable reports whether all of a job's work may safely run twice.
func Repeatable(j *spec.Job) bool {
	for _, p := range j.Phases {
		if p.IfInterrupted != spec.Rerun {
			return false
		}
	}
	return true
}

// Cautious reports whether any doubt about a job's work must go to a person.
func Cautious(j *spec.Job) bool {
	for _, p := range j.Phases {
		if p.IfInterrupted == spec.Ask || p.IfInterrupted == spec.Hold {
			return true
		}
	}
	return false
}

// Last returns the latest result, or the zero Run.
func (r *Record) Last() run.Run {
	if len(r.Recent) == 0 {
		return run.Run{}
	}
	return r.Recent[len(r.Recent)-1]
}

// LastFailure returns the latest recent result that counted as a failure, or the zero Run.
func (r *Record) LastFailure() run.Run {
	for i := len(r.Recent) - 1; i >= 0; i-- {
		if r.Recent[i].Failure() {
			return r.Recent[i]
		}
	}
	return run.Run{}
}

// Latest returns the last RecentRuns results, oldest first.
func (r *Record) Latest() []run.Run {
	return r.Recent[max(0, len(r.Recent)-RecentRuns):]
}

// RecentTally counts Latest.
func (r *Record) RecentTally() Tally {
	var t Tally
	for _, past := range r.Latest() {
		t.add(past)
	}
	return t
}

// Note posts an event that is only recorded.
func (r *Record) Note(t event.Type, runID, message string, now time.Time) {
	r.Post(event.Owner{Job: r.Name}, event.Event{Notice: event.Notice{Type: t, Run: runID, Message: message}}, now)
}

// Needs reports whether run n must outlive the retention: it is the last success,
// a failure that opened the breaker, or part of work that is not finished.
func (r *Record) Needs(n int) bool {
	return n == r.LastSuccess.N || slices.Contains(r.Opened, n) || slices.Contains(r.Streak, n) ||
		r.Hold != nil && n == r.Hold.N || r.Again != nil && n == r.Again.From || r.Live != nil && n == r.Live.From
}
