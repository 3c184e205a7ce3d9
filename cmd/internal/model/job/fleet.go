package job

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Hosts that share a record see different things: another revision of the recipe, a
// missing command. The rules here keep each from undoing what the others wrote.

// The reasons for which one host leaves a job to others.
const (
	Elsewhere run.Reason = "elsewhere" // it is not one of the job's hosts, or lacks something
	Behind    run.Reason = "behind"    // its recipe is not the one in force
)

// Instance names the job that an `each` job is on one host.
func Instance(name, host string) string { return name + "@" + host }

// SplitInstance is the inverse of Instance. The host is empty for any other job.
func SplitInstance(instance string) (name, host string) {
	name, host, _ = strings.Cut(instance, "@")
	return name, host
}

// RunsOn reports whether a job may run on a host.
func RunsOn(j *spec.Job, host string) bool {
	if _, own := SplitInstance(j.Name); own != "" {
		return own == host
	}
	return len(j.Hosts) == 0 || slices.Contains(j.Hosts, host)
}

// A Revision is a commit of the recipe repo. It is zero for a folder that is not in git.
type Revision struct {
	Commit string    `json:"commit,omitempty"`
	At     time.Time `json:"at,omitzero"`
	Count  int       `json:"count,omitempty"` // of the commits that lead to it
}

// Compare orders revisions, the older first.
func (a Revision) Compare(b Revision) int {
	if a.Commit == b.Commit { // a shallow clone counts fewer
		return 0
	}
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Count, b.Count))
}

// A Definition says whose recipe a shared record follows.
type Definition struct {
	Digest   string    `json:"digest"` // of all that a run depends on; empty if the recipe is gone
	Host     string    `json:"host"`
	Revision Revision  `json:"revision,omitzero"`
	EditedAt time.Time `json:"edited_at,omitzero"`
	OneOff   bool      `json:"one_off,omitempty"` // only that host has the recipe
}

// An Author is how the host of a Definition stands now.
type Author int

// The ways in which it can.
const (
	Ticking Author = iota
	Silent
	Forgotten
)

// YieldsTo reports whether a different recipe takes this one's place. The later
// wins, and nothing but its own host or a person takes the fleet back to an earlier.
func (d Definition) YieldsTo(next Definition, author Author) bool {
	switch {
	case d.Host == "" || d.Host == next.Host || author == Forgotten:
		return true
	case d.OneOff:
		return false
	}
	order := cmp.Or(next.Revision.Compare(d.Revision), next.EditedAt.Compare(d.EditedAt))
	return order > 0 || order == 0 && author == Silent
}

// Strand says why no host that is ticking can run the job, or with "" that one can.
// It needs no recipe, since the host that notices may not have the one in force.
func (r *Record) Strand(why string, now time.Time) {
	if r.Stranded = why; why == "" || r.Off || r.Disabled || !r.MissingAt.IsZero() {
		r.Stranded = ""
		return
	}
	if r.State == New || r.State == Healthy || r.State == SelfHealed {
		r.State, r.Since = NeedsSetup, now
	}
	f := findings{r.Name, maps.Clone(r.Raised)}
	if f.all == nil {
		f.all = map[string]event.Condition{}
	}
	f.ask(event.NeedsSetup, "", "walle status "+r.Name, r.SetupNeeded())
	r.Set(event.Owner{Job: r.Name}, f.all, now)
}

// Retire is the quiet end of a job whose host has left the fleet.
func (r *Record) Retire(now time.Time) {
	if r.MissingAt.IsZero() {
		r.MissingAt, r.Recipe, r.Stranded = now, "", ""
		r.Triggers.dropAfters()
		r.Set(event.Owner{Job: r.Name}, nil, now)
	}
}

// CheckAmong is Check on one host of several. An obstacle is the job's only once all
// the others have met one too; until then this host stands aside.
func (r *Record) CheckAmong(j *spec.Job, host string, others []string, found *Obstacle, now time.Time) {
	r.Unable = slices.DeleteFunc(slices.Clone(r.Unable), func(h string) bool { return h == host })
	if found == nil {
		r.Check(j, nil, now)
		return
	}
	r.Unable = append(r.Unable, host)
	slices.Sort(r.Unable)
	switch was := r.Obstacle; {
	case slices.ContainsFunc(others, func(h string) bool { return !slices.Contains(r.Unable, h) }):
		r.Aside = Elsewhere
	case was != nil && slices.Contains(others, was.Host): // its wording stands
		r.Check(j, was, now)
	default:
		o := *found
		if o.Host = host; len(others) > 0 {
			o.Detail = "no host can run it; on " + host + ": " + o.Detail
		}
		r.Check(j, &o, now)
	}
}
