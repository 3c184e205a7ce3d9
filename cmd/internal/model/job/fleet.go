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

// rollout is how long the hosts get to take up a new recipe before a person hears that they have not.
const rollout = 5 * time.Minute

// widestSkew is how far ahead a shared record may be, and be taken for the work of another
// host's clock rather than for a jump. Its deadlines then stay: that host would not move them
// forward again, so they would lose the difference each time that the two took turns.
const widestSkew = time.Hour

// A Definition says whose recipe a shared record follows.
type Definition struct {
	Digest   string    `json:"digest"` // of all that a run depends on; empty if the recipe is gone
	Host     string    `json:"host"`
	Revision Revision  `json:"revision,omitzero"`
	EditedAt time.Time `json:"edited_at,omitzero"`
	At       time.Time `json:"at,omitzero"`       // when it came into force
	OneOff   bool      `json:"one_off,omitempty"` // only that host has the recipe
	Unfit    bool      `json:"unfit,omitempty"`   // that host cannot run it: it is gone, invalid or for other hosts
}

// Fresh reports whether hosts may still be on their way to having it.
func (d Definition) Fresh(now time.Time) bool { return now.Sub(d.At).Abs() < rollout }

// An Author is how the host of a Definition stands now.
type Author int

// The ways in which it can.
const (
	Ticking Author = iota
	Silent
	Forgotten
)

// YieldsTo reports whether a different recipe takes this one's place. The later
// commit wins, and nothing but its own host or a person takes the fleet back to an earlier.
// At one commit, recipes differ by an edit or by how a host reads them, so one that can run wins.
func (d Definition) YieldsTo(next Definition, author Author) bool {
	switch order := next.Revision.Compare(d.Revision); {
	case d.Host == "" || d.Host == next.Host || author == Forgotten, next.OneOff && d.Digest == "":
		return true
	case d.OneOff || next.OneOff:
		return false
	case order != 0:
		return order > 0
	case d.Revision.Commit == "": // only the files' times tell which is later
		return next.EditedAt.After(d.EditedAt) || next.EditedAt.Equal(d.EditedAt) && author == Silent
	case author == Silent:
		return true
	case d.Unfit != next.Unfit:
		return d.Unfit
	}
	return next.EditedAt.After(d.EditedAt)
}

// Define puts a recipe in force. What hosts have found of the last one no longer holds.
func (r *Record) Define(d Definition) { r.Defined, r.Differing, r.Objecting = d, nil, nil }

// Differs notes whether a host's recipe is other than the one in force.
func (r *Record) Differs(host string, differs bool) {
	r.Differing = marked(r.Differing, host, differs && !r.Defined.OneOff)
}

// Objects notes why a host's own files are not the accepted ones, or with "" that they are.
func (r *Record) Objects(host, why string) {
	if delete(r.Objecting, host); why == "" {
		return
	}
	if r.Objecting == nil {
		r.Objecting = map[string]string{}
	}
	r.Objecting[host] = why
}

// Objection is what to say, in the same words on every host, when none is left that does not object.
func (r *Record) Objection() string {
	if len(r.Objecting) == 0 {
		return ""
	}
	host := slices.Min(slices.Collect(maps.Keys(r.Objecting)))
	return r.Objecting[host] + " (on " + host + ")"
}

// CountsOn reports whether a host has the job as it is defined and accepted, as far as it has said.
func (r *Record) CountsOn(host string) bool {
	if r.Defined.OneOff {
		return host == r.Defined.Host
	}
	return !slices.Contains(r.Differing, host) && r.Objecting[host] == ""
}

// FileHost returns the host whose file has called for the next run, unless that host cannot run it.
func (r *Record) FileHost(j *spec.Job, now time.Time) string {
	host := r.Triggers.Watch.Host
	if host == "" || slices.Contains(r.Unable, host) {
		return ""
	}
	if t := r.NextTrigger(j, now); t == nil || t.Source != run.File {
		return ""
	}
	return host
}

// marked returns a sorted list of hosts with or without one of them.
func marked(hosts []string, host string, with bool) []string {
	switch i, has := slices.BinarySearch(hosts, host); {
	case with && !has:
		return slices.Insert(slices.Clone(hosts), i, host)
	case has && !with:
		return slices.Delete(slices.Clone(hosts), i, i+1)
	}
	return hosts
}

// Strand says why no host that is ticking can run the job, or with "" that one can.
// It needs no recipe, since the host that notices may not have the one in force.
func (r *Record) Strand(why string, now time.Time) {
	if r.Stranded = why; why == "" || r.Off || r.Disabled || !r.MissingAt.IsZero() || r.State == Invalid || r.Unaccepted != "" {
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
	own := found != nil && found.Cause == "" // a pool or a circuit is the same for all
	if r.Unable = marked(r.Unable, host, own); !own {
		if r.Nearest != nil && r.Nearest.Host == host {
			r.Nearest = nil
		}
		r.Check(j, found, now)
		return
	}
	if r.Nearest.givesWay(*found, host, others) {
		r.Nearest = &Obstacle{State: found.State, Detail: found.Detail, Host: host}
	}
	if slices.ContainsFunc(others, func(h string) bool { return !slices.Contains(r.Unable, h) }) {
		r.Aside = Elsewhere
		return
	}
	o := *r.Nearest
	if len(others) > 0 && o.State == NeedsSetup {
		o.Detail = "no host can run it; on " + o.Host + ": " + o.Detail
	}
	r.Check(j, &o, now)
}

// givesWay keeps one host's wording for all, and a host that only waits ahead of one that needs setup.
func (o *Obstacle) givesWay(found Obstacle, host string, others []string) bool {
	switch {
	case o == nil:
		return true
	case o.Host == host:
		return o.State != Waiting || found.State != Waiting // new wording for a wait is not worth a write
	}
	return !slices.Contains(others, o.Host) || found.State == Waiting && o.State != Waiting
}
