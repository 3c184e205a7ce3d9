package update

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
)

// A swap is one replacement of a binary, by the holder of its locks.
//
// The binary's name always leads to a whole program that has passed the start-up
// check, so cron never finds it missing and whoever starts next can settle a swap
// that was cut off. No file is written in place, so what runs already runs on.
type swap struct {
	updater *Updater
	Journal
}

// replace swaps b for the binary that stage writes, which must be that version.
func (u *Updater) replace(ctx context.Context, b Binary, version string, stage func(path string) error) error {
	unlock, err := u.lock(b.Path)
	if err != nil {
		return err
	}
	defer unlock()
	if now, err := os.Stat(b.Path); err != nil || !os.SameFile(now, b.info) {
		return fmt.Errorf("%s was replaced meanwhile\n  hint: run the command again", b.Path)
	}
	if unsettled(u.Ledger) {
		return errors.New("the last update was cut off, and is not settled yet\n  hint: run the command again")
	}
	s := &swap{u, Journal{Binary: b.Path, From: u.Version, To: version}}
	for _, step := range s.steps(ctx, b, stage) {
		if err = step(); err != nil {
			break
		}
	}
	// Once the new binary is in place, a Ctrl-C must not pass for its failure.
	return s.conclude(context.WithoutCancel(ctx), err)
}

func (s *swap) steps(ctx context.Context, b Binary, stage func(path string) error) []func() error {
	staged := s.file(stagedFile)
	return []func() error{
		s.tidy,
		func() error { return stage(staged) },
		func() error { return resemble(staged, b.info) },
		func() error { return s.updater.vet(ctx, staged, s.To, s.Binary) },
		func() (err error) { s.SHA256, err = digestOf(staged); return err },
		func() error { return s.record(Pending, nil) },
		func() error { return duplicate(s.Binary, s.file(outgoingFile)) },
		func() error { return rename(staged, s.Binary) },
	}
}

func (s *swap) resume(ctx context.Context) error {
	return s.conclude(ctx, errors.New("the update was cut off"))
}

// conclude goes by the file that is in place, not by how far the steps seemed to
// get. cause is why they stopped early, if they did.
func (s *swap) conclude(ctx context.Context, cause error) error {
	inPlace, err := digestOf(s.Binary)
	switch outgoing := s.file(outgoingFile); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err != nil || inPlace != s.SHA256:
		if cause == nil {
			cause = errors.New("something else took its place")
		}
		return errors.Join(fmt.Errorf("%s was not installed: %w", s.To, cause), s.end(Failed, cause))
	case disk.Exists(outgoing): // or else it has passed already
		if cause := s.updater.vet(ctx, s.Binary, s.To, outgoing); cause != nil {
			return s.undo(cause)
		}
		if err := rename(outgoing, s.file(previousFile)); err != nil {
			return fmt.Errorf("%s is in place, but %s could not be kept: %w", s.To, s.From, err)
		}
	}
	return s.end(Installed, nil)
}

// undo needs no room on the disk, and comes before the record, which does.
func (s *swap) undo(cause error) error {
	if err := rename(s.file(outgoingFile), s.Binary); err != nil {
		return fmt.Errorf("%s is in place, but %w\nand it could not be rolled back: %w\n  hint: move %s to %s", s.To, cause, err, s.file(outgoingFile), s.Binary)
	}
	return errors.Join(fmt.Errorf("%s was rolled back to %s: %w", s.To, s.From, cause), s.end(RolledBack, cause))
}

func (s *swap) end(outcome Outcome, cause error) error {
	if err := errors.Join(s.tidy(), s.record(outcome, cause)); err != nil {
		return fmt.Errorf("cannot record the update as %s: %w", outcome, err)
	}
	return nil
}

func (s *swap) record(outcome Outcome, cause error) error {
	l := s.updater.Ledger
	if s.Outcome, s.At = outcome, l.Clock.Now(); cause != nil {
		s.Error = words.Cut(cause.Error(), maxError)
	}
	return ledger.Update(l, journalKey, func(j *Journal, _ bool) error {
		*j = s.Journal
		return nil
	})
}

func (s *swap) tidy() error {
	for _, kind := range []string{stagedFile, outgoingFile} {
		if err := os.Remove(s.file(kind)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *swap) file(kind string) string { return beside(s.Binary, kind) }
