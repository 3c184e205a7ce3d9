package fix

import (
	"fmt"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// The rules in this file are pure: they see only a track's record.

// strikes is the failure in one category at which a track stops.
const strikes = 3

// A stop is a rule's reason to end a track. The zero value lets it go on.
type stop struct {
	cause  run.Cause
	detail string
}

func stopFor(cause run.Cause, format string, args ...any) stop {
	return stop{cause, fmt.Sprintf(format, args...)}
}

// next is the retry matrix. It says whether a track's latest failure gets a fix,
// and whether that must take a different approach.
func next(t run.Track, maxAttempts int) (different bool, s stop) {
	f := t.Failures[len(t.Failures)-1]
	count := 0
	for _, earlier := range t.Failures {
		if earlier.Category == f.Category {
			count++
		}
	}
	switch loop := errorLoop(t.Failures); {
	case f.Category == "":
		s = stopFor(run.NoEvidence, "the check failed, but named no test and no file:line")
	case f.Category == string(evidence.EnvironmentError):
		s = stopFor(run.Environment, "the machine lacks something, which no change to the code would mend")
	case count >= strikes:
		s = stopFor(run.ThirdFailure, "this is the third %s", f.Category)
	case loop.cause != "":
		s = loop
	case len(t.Fixes) >= maxAttempts:
		s = stopFor(run.MaxAttempts, "it has had its %s", words.Count(maxAttempts, "attempt"))
	}
	return count > 1, s
}

// errorLoop looks for the latest failure among those before it.
func errorLoop(failures []run.Failure) stop {
	last := len(failures) - 1
	switch i := slices.IndexFunc(failures, func(f run.Failure) bool { return f.Fingerprint == failures[last].Fingerprint }); i {
	case last:
		return stop{}
	case last - 1:
		return stopFor(run.SameError, "the fix left the error as it was")
	default:
		return stopFor(run.Alternating, "it is back at failure %d, so one fix breaks what another mends", i+1)
	}
}

// changeLoop judges a change by those before it. states are the track's trees so
// far, and then the one that the change leads to.
func changeLoop(t run.Track, change string, states []string) stop {
	last := len(states) - 1
	switch i := slices.Index(states, states[last]); {
	case i == last-1:
		return stopFor(run.NoChange, "the fixer changed nothing")
	case i < last:
		return stopFor(run.Undo, "the fixer undid its earlier work")
	}
	if i := slices.IndexFunc(t.Fixes, func(f run.Fix) bool { return f.Change == change }); i >= 0 {
		return stopFor(run.SameChange, "the fixer made the same change as in attempt %d", i+1)
	}
	return stop{}
}

// overall is the result of a repair whose tracks have all ended.
func overall(tracks []run.Track) run.Result {
	for _, result := range []run.Result{run.Blocked, run.Flaky, run.Fixed} {
		if slices.ContainsFunc(tracks, func(t run.Track) bool { return t.Result == result }) {
			return result
		}
	}
	return run.Passed
}
