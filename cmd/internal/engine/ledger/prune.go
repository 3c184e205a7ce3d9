package ledger

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
)

// prune removes the runs before the last keep, with their logs and workspaces,
// except those that somebody may still need.
func (l *Ledger) prune(r job.Record, keep int) error {
	if r.LastRun <= keep || r.Damage != nil {
		return nil
	}
	numbers, err := l.RunNumbers(r.Name)
	if l.Fleet != nil { // another host may have pruned a run whose workspace is here
		workspaces, _ := l.numbersIn("workspaces/" + r.Name)
		numbers = slices.Compact(slices.Sorted(slices.Values(append(numbers, workspaces...))))
	}
	stays := func(n int) bool { return n > r.LastRun-keep || r.Needs(n) || l.unreviewed(r, n) }
	for _, n := range numbers {
		if stays(n) || l.lendsWorkspace(r, n, numbers, stays) {
			continue
		}
		if removeErr := workspace.Remove(l.WorkspacePath(r.Name, n)); removeErr != nil {
			continue // the run stays, so that its workspace is tried again and not forgotten
		}
		if slices.ContainsFunc(r.Recent, func(past run.Run) bool { return past.N == n && past.Status == run.NeedsYou }) {
			continue // its review must last as long as the record remembers that it needed one
		}
		err = errors.Join(err, l.Store.RemoveFolder(runFolder(r.Name, n)))
	}
	return err
}

// unreviewed errs on the side of keeping: it asks both the run and the inbox.
func (l *Ledger) unreviewed(r job.Record, n int) bool {
	if past, err := l.Run(r, n); err == nil && past.Status == run.NeedsYou {
		if _, err := l.Review(r.Name, n); err != nil {
			return true
		}
	}
	_, err := l.Item(run.ID(r.Name, n))
	return !errors.Is(err, fs.ErrNotExist)
}

// lendsWorkspace reports whether a run that stays was resumed in run n's workspace.
func (l *Ledger) lendsWorkspace(r job.Record, n int, numbers []int, stays func(int) bool) bool {
	path := l.WorkspacePath(r.Name, n)
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	return slices.ContainsFunc(numbers, func(other int) bool {
		if other <= n || !stays(other) {
			return false
		}
		later, err := l.Run(r, other)
		return err == nil && strings.HasPrefix(later.Workspace+"/", path+"/")
	})
}

// Forget deletes the record of a recipe that was never valid and is now gone.
func (l *Ledger) Forget(r job.Record) error {
	if r.MissingAt.IsZero() || !r.NeverWorked() || l.wantedElsewhere(r) {
		return nil
	}
	return errors.Join(l.Store.Delete(journalKey(r.Name)), l.Store.Delete(jobKey(r.Name)))
}
