package invariant

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// A Depth is how much of a site to read.
type Depth bool

// The depths of a check.
const (
	Recent     Depth = false // each job's latest runs, so that the cost does not grow with history
	Everything Depth = true  // all history, and every log
)

// Check checks a whole site. It is safe while ticks run: a job whose record moved
// while it was being read is read again.
func Check(s *site.Site, depth Depth) []Violation {
	var f findings
	parts := []ledger.Part{ledger.Items}
	if depth == Everything {
		parts = append(parts, ledger.Histories)
	}
	reader, err := s.Preloaded(parts...)
	if f.readable(err); err != nil {
		return f.all
	}
	subjects, err := reader.Subjects()
	f.readable(err)
	items, err := s.Inbox()
	f.readable(err)
	alerts, err := s.Outbox()
	f.readable(err)
	system, err := s.System()
	if f.readable(err); depth == Everything {
		dead, err := s.DeadLetters()
		f.readable(err)
		alerts = append(alerts, dead...)
	}
	told, _ := json.Marshal(struct {
		Items  []inbox.Item
		Alerts []outbox.Alert
		System ledger.System
	}{items, alerts, system})
	for _, subject := range subjects {
		found := checkJob(reader, subject, told, depth)
		for try := 0; len(found) > 0 && try < 2; try++ {
			found = checkJob(s, subject, told, depth)
		}
		f.all = append(f.all, found...)
	}
	return f.all
}

func (f *findings) readable(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.add(Readable, "%v", err)
	}
}

func checkJob(s *site.Site, subject ledger.Subject, told []byte, depth Depth) []Violation {
	f := findings{job: subject.Name}
	stored, err := s.Record(subject.Name)
	if f.readable(err); err != nil {
		return f.all
	}
	r, _, err := s.Peek(subject)
	if f.readable(err); err != nil {
		return f.all
	}
	runs := f.history(s, r, depth)
	inForce := subject.Job
	if r.Aside == job.Behind { // what it does next follows from another host's recipe
		inForce = nil
	}
	f.all = append(f.all, Record(inForce, &r, runs, s.Clock.Now())...)
	f.inbox(s, stored, runs)
	if subject.Job != nil {
		f.secrets(s, subject.Job, stored, runs, told, depth)
	}
	return f.all
}

// history returns a job's results, having checked that history agrees with the record.
func (f *findings) history(s *site.Site, r job.Record, depth Depth) []run.Run {
	if depth == Recent && s.Fleet != nil { // history would take a request for each run
		return r.Recent
	}
	var numbers []int
	if depth == Everything {
		var err error
		numbers, err = s.RunNumbers(r.Name)
		f.readable(err)
	}
	for _, past := range r.Recent {
		numbers = append(numbers, past.N)
	}
	slices.Sort(numbers)
	var runs []run.Run
	for _, n := range slices.Compact(numbers) {
		filed, fileErr := s.Result(r.Name, n)
		f.readable(fileErr)
		past, err := s.Run(r, n)
		switch {
		case err != nil && n > r.LastRun && r.Damage == nil:
			f.add(DurableFirst, "run %s has a folder, but was never claimed", run.ID(r.Name, n))
		case err != nil || past.Status == run.Running:
		case fileErr == nil && (filed.Status != past.Status || filed.Keeper != past.Keeper):
			f.add(Fenced, "history and the job's record hold different results for run %s", past.ID())
		default:
			runs = append(runs, past)
		}
	}
	return runs
}

// inbox checks that what must wait for a person does, or is on its way there.
func (f *findings) inbox(s *site.Site, r job.Record, runs []run.Run) {
	absent := func(id string) bool {
		_, err := s.Item(id)
		return errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(r.Events, func(e event.Event) bool { return e.Opens == id || e.Closes == id })
	}
	for id, c := range r.Raised {
		if c.Inbox && absent(id) {
			f.add(NoLostAlert, "%s was raised, but is not in the inbox", id)
		}
	}
	for _, past := range runs {
		if past.Status != run.NeedsYou || past.N > r.LastRun || !absent(past.ID()) {
			continue
		}
		if _, err := s.Review(past.Job, past.N); errors.Is(err, fs.ErrNotExist) {
			f.add(NoLostAlert, "run %s needs a person, but is neither in the inbox nor reviewed", past.ID())
		}
	}
}

// secrets looks for the values that the recipe itself supplies. A short one could
// be there by chance, and walle's own environment is not the one that runs had.
func (f *findings) secrets(s *site.Site, j *spec.Job, r job.Record, runs []run.Run, told []byte, depth Depth) {
	const distinctive = 8
	env, _ := environ.Of(j)
	_, added := env.Split()
	var forms [][]byte
	for _, secret := range append(mask.Secrets(added, j.Secrets), secrets.InRecipe(j)...) {
		if len(secret) >= distinctive {
			quoted, _ := json.Marshal(secret) // as it would stand in a record
			forms = append(forms, []byte(secret), quoted[1:len(quoted)-1])
		}
	}
	if len(forms) == 0 {
		return
	}
	leaks := func(text []byte) bool {
		return slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(text, form) })
	}
	if text, _ := json.Marshal(r); leaks(text) {
		f.add(NoSecrets, "its record holds a secret")
	}
	if leaks(told) {
		f.add(NoSecrets, "the inbox or an alert holds one of its secrets")
	}
	for _, past := range runs {
		if depth == Recent {
			break
		}
		if log, _ := os.ReadFile(s.LogPath(past.Job, past.N)); leaks(log) {
			f.add(NoSecrets, "the log of run %s holds a secret", past.ID())
		}
	}
}
