package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// Rename gives a job in this host's files another name, along with its history, logs
// and inbox items. Nothing may be running. The old record goes last, so that a second
// call finishes one that was cut off.
func (l *Ledger) Rename(from, to string) error {
	r, err := l.Record(from)
	if err == nil && len(r.Events) > 0 {
		if err = l.HandOn(from); err == nil {
			r, err = l.Record(from)
		}
	}
	if errors.Is(err, fs.ErrNotExist) || from == to {
		return nil
	} else if err != nil {
		return err
	}
	r = renamed(r, to)
	for _, step := range []func() error{
		func() error { return l.moveFiles("runs/"+from, "runs/"+to) },
		func() error { return l.moveFiles(payloadFolder(from), payloadFolder(to)) },
		func() error { return l.moveFiles(journalKey(from)+".json", journalKey(to)+".json") },
		func() error { return l.relabelRuns(to) },
		func() error { return amend(l, jobKey(to), true, func(stored *job.Record) { *stored = r }) },
		func() error { return l.Reopen(r) },
		func() error { return l.closeItems(from) },
		func() error { return l.Store.Delete(jobKey(from)) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func renamed(r job.Record, name string) job.Record {
	raised := map[string]event.Condition{}
	for id, c := range r.Raised {
		if c.Run != "" {
			c.Run = name + strings.TrimPrefix(c.Run, r.Name)
		}
		raised[name+strings.TrimPrefix(id, r.Name)] = c
	}
	for i := range r.Recent {
		r.Recent[i].Job = name
	}
	if r.Live != nil { // it is lost
		r.Live.Job, r.Live.Rules.Owner.Job = name, name
		if r.Breaker.Prober != "" {
			r.Breaker.Prober = r.Live.ID()
		}
	}
	r.Name, r.Raised, r.Defined = name, raised, job.Definition{}
	return r
}

// moveFiles moves a file, or merges a folder into another.
func (l *Ledger) moveFiles(from, to string) error {
	from, to = l.path(from), l.path(to)
	err := filepath.WalkDir(from, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(path, target))
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(from)
}

func (l *Ledger) relabelRuns(name string) error {
	numbers, err := l.RunNumbers(name)
	relabel := func(r *run.Run) { r.Job = name }
	for _, n := range numbers {
		err = errors.Join(err, amend(l, runKey(name, n, resultFile), false, relabel), amend(l, runKey(name, n, lateFile), false, relabel),
			amend(l, runKey(name, n, startFile), false, func(s *Start) { relabel(&s.Run) }))
	}
	return err
}

func amend[T any](l *Ledger, key string, create bool, change func(*T)) error {
	return Update(l, key, func(v *T, exists bool) error {
		if !exists && !create {
			return state.Unchanged
		}
		change(v)
		return nil
	})
}

func (l *Ledger) closeItems(name string) error {
	items, err := l.MendInbox()
	for _, item := range items {
		if item.Job == name {
			err = errors.Join(err, l.Store.Delete(inboxKey(item.ID)))
		}
	}
	return err
}
