package fix

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func (r *repair) trackChecks() (checks []spec.Check) {
	for _, t := range r.Tracks {
		checks = append(checks, t.Check)
	}
	return checks
}

// runTracks works on every track at once, and then merges those that pass. Nothing
// that happens in the merge goes back to a track.
func (r *repair) runTracks(ctx context.Context, merge *track, start string) error {
	for _, t := range r.Tracks { // so that the record has them in the recipe's order
		if _, begun := r.progress(t.Name); !begun {
			if err := r.save(run.Track{Name: t.Name, Start: start, Head: start}); err != nil {
				return err
			}
		}
	}
	errs := make([]error, len(r.Tracks))
	var working sync.WaitGroup
	for i, t := range r.Tracks {
		working.Go(func() {
			if err := r.runTrack(ctx, t); err != nil {
				errs[i] = fmt.Errorf("track %s: %w", t.Name, err)
			}
		})
	}
	if working.Wait(); cmp.Or(errs...) != nil {
		return cmp.Or(errs...)
	}
	return r.merge(ctx, merge, start)
}

func (r *repair) runTrack(ctx context.Context, t spec.Track) error {
	record, _ := r.progress(t.Name)
	if record.Result != "" {
		return nil
	}
	bench, err := r.Bench(ctx, t.Name, record.Head)
	if err != nil {
		return err
	}
	defer bench.Close()
	return r.track(t.Name, bench, t.Check).work(ctx, record.Start)
}

// merge holds the joined tracks to each one's check. The whole check applies only
// if all were joined, since it would fail for the one that was not.
func (r *repair) merge(ctx context.Context, merge *track, head string) (err error) {
	merge.checks = nil
	for _, t := range r.Tracks {
		record, _ := r.progress(t.Name)
		if !record.Result.Good() {
			continue
		}
		if merge.checks = append(merge.checks, t.Check); record.Result == run.Fixed && merge.Start == "" {
			if head, err = merge.tree.merge(ctx, head, record.Head, "Merge the fix of "+t.Name); err != nil {
				return err
			}
		}
	}
	switch len(merge.checks) {
	case 0:
		return nil
	case len(r.Tracks):
		merge.checks = append(merge.checks, r.Check)
	}
	return merge.work(ctx, head)
}

// conflict returns the markers that a merge left, as a failure. No check need notice them.
func (t *track) conflict(ctx context.Context) (*failure, error) {
	if t.Name != run.Merge {
		return nil, nil
	}
	patch, err := t.tree.git(ctx, "diff-tree", "-p", "-U0", "--no-prefix", "--no-renames", t.repair.start(), t.Head)
	f := &failure{check: t.own, exitCode: 1, Failure: evidence.Failure{Tool: "git", Category: evidence.IntegrationError}}
	var at evidence.Place
	for line := range strings.Lines(patch) {
		switch line = strings.TrimRight(line, "\t\n"); {
		case strings.HasPrefix(line, "+++ "):
			at.File = guard{dir: t.repair.Dir}.name(line[len("+++ "):])
		case strings.HasPrefix(line, "@@ "):
			_, added, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(added, "%d", &at.Line)
		case strings.HasPrefix(line, "+<<<<<<< "):
			f.Places, f.Lines = append(f.Places, at), append(f.Lines, at.String()+": two tracks changed these lines; keep what each of them meant")
			fallthrough
		case strings.HasPrefix(line, "+"):
			at.Line++
		}
	}
	if len(f.Places) == 0 {
		return nil, err
	}
	f.Places, f.Lines = f.Places[:min(len(f.Places), maxNamed)], f.Lines[:min(len(f.Lines), maxNamed)]
	f.Error = strings.Join(f.Lines, "\n")
	return f, err
}

// start is the commit that the tracks began at.
func (r *repair) start() string {
	first, _ := r.progress(r.Tracks[0].Name)
	return first.Start
}

// predatesMerge reports whether the whole check failed in this way before any track
// began, so that the merge is not to blame.
func (t *track) predatesMerge(ctx context.Context, f failure) (bool, error) {
	if slices.ContainsFunc(t.repair.trackChecks(), func(c spec.Check) bool { return reflect.DeepEqual(c.Verify, f.check.Verify) }) {
		return false, nil // it passed in its track
	}
	t.say("did that fail before the tracks, too?")
	old, err := t.onceAt(ctx, f.check, f.check.Verify, t.repair.start(), filepath.Join(t.repair.Folder, "before-tracks.txt"))
	if old == nil || err != nil {
		return false, err
	}
	return old.Fingerprint() == f.Fingerprint() || len(f.Tests) > 0 && !anyBeyond(f.Tests, old.Tests), nil
}
