package ledger

import (
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

const acceptedFolder = "accepted"

// acceptedKey is the same for every host's instance of a job.
func acceptedKey(instance string) string {
	name, _ := job.SplitInstance(instance)
	return acceptedFolder + "/" + name
}

// Acceptance reads what a person last accepted of a job. It is zero if nothing.
func (l *Ledger) Acceptance(name string) (authority.Acceptance, error) {
	return Read[authority.Acceptance](l, acceptedKey(name))
}

// Accepted lists the jobs that have an acceptance, even those whose recipe is gone.
func (l *Ledger) Accepted() ([]string, error) { return l.names(acceptedFolder) }

// Accept freezes terms, which are the ones that a person saw: if the job has
// changed since, it stays unaccepted.
func (l *Ledger) Accept(j *spec.Job, terms []authority.Term) (job.Record, error) {
	accepted := authority.Accept(terms, l.Clock.Now())
	err := Put(l, acceptedKey(j.Name), accepted)
	if err != nil {
		return job.Record{}, err
	}
	return l.Step(About(j), func(r *job.Record, now time.Time) error {
		r.Objecting = nil
		r.Note(event.Accepted, "", "accepted as "+accepted.Digest[:12], now)
		return nil
	})
}

// Revoke forgets a job's acceptance, so that it does not hold for a later job of that name.
func (l *Ledger) Revoke(name string) error { return l.Store.Delete(acceptedKey(name)) }

func (l *Ledger) objection(j *spec.Job) string {
	a, err := l.Acceptance(j.Name)
	if err != nil {
		return "its acceptance cannot be read: " + err.Error()
	}
	return a.Objection(inspect.Terms(j, spec.Settings{})) // nothing of them is shown, so nothing needs masking
}

// objections is objection in a fleet, where the hosts' own files may differ.
func (l *Ledger) objections(j *spec.Job) (common, own string) {
	a, err := l.Acceptance(j.Name)
	if err != nil {
		return "its acceptance cannot be read: " + err.Error(), ""
	}
	return a.Objections(inspect.Terms(j, spec.Settings{}))
}
