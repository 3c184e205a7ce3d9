package ledger

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// The records in a run's folder.
const (
	startFile      = "start"
	resultFile     = "run"
	reviewFile     = "review"
	lateFile       = "late"
	checkpointFile = "checkpoint"
)

func runFolder(name string, n int) string { return "runs/" + name + "/" + strconv.Itoa(n) }

func runKey(name string, n int, file string) string { return runFolder(name, n) + "/" + file }

// RunNumbers lists the runs that have a folder, oldest first.
func (l *Ledger) RunNumbers(name string) ([]int, error) { return l.numbersIn("runs/" + name) }

func (l *Ledger) numbersIn(parent string) ([]int, error) {
	folders, err := l.names(parent)
	var numbers []int
	for _, folder := range folders {
		if n, err := strconv.Atoi(folder); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Result reads a finished run from history.
func (l *Ledger) Result(name string, n int) (run.Run, error) {
	return state.Get[run.Run](l.Store, runKey(name, n, resultFile))
}

// Start reads what a run began with.
func (l *Ledger) Start(name string, n int) (Start, error) {
	return state.Get[Start](l.Store, runKey(name, n, startFile))
}

// Review reads a person's word on a run.
func (l *Ledger) Review(name string, n int) (run.Review, error) {
	return state.Get[run.Review](l.Store, runKey(name, n, reviewFile))
}

// LateResult reads the result that a run's keeper offered after it was given up as lost.
func (l *Ledger) LateResult(name string, n int) (run.Run, error) {
	return state.Get[run.Run](l.Store, runKey(name, n, lateFile))
}

// Run finds run n in the job's record, which is the authority, or else in history.
func (l *Ledger) Run(r job.Record, n int) (run.Run, error) {
	if r.Live != nil && r.Live.N == n {
		return r.Live.Run, nil
	}
	if i := slices.IndexFunc(r.Recent, func(past run.Run) bool { return past.N == n }); i >= 0 {
		return r.Recent[i], nil
	}
	return l.Result(r.Name, n)
}

// Settle derives all that follows from a job's record: its history, its events
// and its pruning. Any process may call it, and the next tick finishes what a
// crash left.
func (l *Ledger) Settle(r job.Record, keep int) error {
	err := l.fileResults(r, keep)
	if len(r.Events) > 0 {
		err = errors.Join(err, l.HandOn(r.Name))
	}
	return errors.Join(err, l.prune(r, keep), l.sweepEvents(r))
}

// fileResults writes the recent results that history lacks, without waiting for the disk.
func (l *Ledger) fileResults(r job.Record, keep int) error {
	var keys []string
	results := map[string]run.Run{}
	for _, past := range r.Recent {
		if key := runKey(r.Name, past.N, resultFile); past.N > r.LastRun-keep {
			keys, results[key] = append(keys, key), past
		}
	}
	missing, err := l.Store.Missing(keys...)
	if len(missing) == 0 {
		return err
	}
	return l.exclusively("history/"+r.Name, func() error {
		for _, key := range missing {
			if err := state.Draft(l.Store, key, results[key]); err != nil {
				return err
			}
		}
		return nil
	})
}

// syncHistory makes a full record's results durable in history, all at once, and
// returns the n through which they are. Until then they stay in the record, so
// failing here loses nothing.
func (l *Ledger) syncHistory(r job.Record) int {
	if len(r.Recent) < job.RecentRuns || r.Recent[0].N <= r.Synced {
		return r.Synced
	}
	numbers, err := l.RunNumbers(r.Name)
	var keys []string
	for _, past := range r.Recent {
		if past.N > r.Synced && slices.Contains(numbers, past.N) { // the others were pruned
			err = errors.Join(err, l.mend(past))
			keys = append(keys, runKey(r.Name, past.N, resultFile))
		}
	}
	if err != nil || l.Store.Sync(keys...) != nil {
		return r.Synced
	}
	return r.Last().N
}

// mend rewrites a result in history unless it can be read.
func (l *Ledger) mend(past run.Run) error {
	key := runKey(past.Job, past.N, resultFile)
	_, err := l.Result(past.Job, past.N)
	switch {
	case asCorrupt(err) != nil:
		return setAside(l, key, &past)
	case errors.Is(err, fs.ErrNotExist):
		return Put(l, key, past)
	}
	return err
}

// MendHistory sets aside a job's run records that cannot be read, and rewrites
// those that its record still holds. It returns how many there were.
func (l *Ledger) MendHistory(r job.Record) (int, error) {
	numbers, err := l.RunNumbers(r.Name)
	damaged := 0
	for _, n := range numbers {
		if _, readErr := l.Result(r.Name, n); asCorrupt(readErr) == nil {
			continue
		}
		damaged++
		if past, missing := l.Run(r, n); missing == nil && past.Status != run.Running {
			err = errors.Join(err, l.mend(past))
		} else {
			err = errors.Join(err, setAside[run.Run](l, runKey(r.Name, n, resultFile), nil))
		}
	}
	return damaged, err
}
