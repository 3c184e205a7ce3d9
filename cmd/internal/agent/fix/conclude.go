package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/ecl"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// conclude leaves the branch, the diff and, unless all is well, the report.
// cutShort is why the tracks did not all come to an end, if they did not.
func (r *repair) conclude(ctx context.Context, tree *tree, cutShort error) error {
	record, head := r.record, r.head()
	record.Tracks = slices.Clone(record.Tracks)
	var errs []error
	for i := range record.Tracks {
		t := &record.Tracks[i]
		if t.Name != "" && t.Name != run.Merge && t.Head != t.Start && (!t.Result.Good() || cutShort != nil) { // its work is in no merge
			var err error
			t.Branch, err = tree.branch(ctx, cmp.Or(t.Branch, r.Branch+"-"+t.Name), t.Head)
			errs = append(errs, err)
		}
	}
	errs = append(errs, os.MkdirAll(r.Folder, 0o700), tree.restore(ctx, head), r.deliver(ctx, tree, &record, head))
	if cmp.Or(append(errs, cutShort)...) == nil {
		record.Result = overall(record.Tracks)
	}
	if record.Report = ""; !record.Result.Good() {
		record.Report = filepath.Join(r.Folder, "report.md")
		rep := report{Task: r.Task, Repair: record, worktree: tree.top, cutShort: cutShort}
		errs = append(errs, os.WriteFile(record.Report, []byte(r.Masker.String(rep.String())), 0o600), r.handOver(rep))
	}
	r.record = record
	return errors.Join(append(errs, r.Save(record))...)
}

func (r *repair) deliver(ctx context.Context, tree *tree, record *run.Repair, head string) error {
	changes, err := tree.changes(ctx, record.Base, head)
	if r.Changed(changes); err != nil || changes == nil {
		return err
	}
	patch, err := tree.patch(ctx, record.Base, head)
	if err != nil {
		return err
	}
	record.Diff = filepath.Join(r.Folder, "fix.diff")
	record.Branch, err = tree.branch(ctx, r.Branch, head)
	return errors.Join(err, os.WriteFile(record.Diff, []byte(patch), 0o600))
}

// handOver writes the ECL envelope, for a recipe folder that speaks ECL and the one
// rule that its contract covers.
func (r *repair) handOver(rep report) error {
	i := slices.IndexFunc(rep.Tracks, func(t run.Track) bool { return t.Cause == run.ThirdFailure })
	if _, err := os.Stat(filepath.Join(r.Recipes, "ECL_VERSION")); err != nil || i < 0 {
		return nil //nolint:nilerr // without that file, no envelope is wanted
	}
	t, mask := rep.Tracks[i], r.Masker.String
	last := t.Failures[len(t.Failures)-1]
	payload := ecl.Report{
		Sender: r.Sender, Receiver: r.Receiver, Version: r.Version, At: r.Ledger.Clock.Now(),
		Category: last.Category, Attempts: strikes, Command: mask(rep.command(t)), Anchors: last.Places, LoopDetected: errorLoop(t.Failures).cause != "",
		FailingTests: evidenceOf(t), ReflectAttempts: attemptsOf(t) + "\n" + assessment(t), LastKnownState: mask(rep.resumption()), SandboxAuthority: rep.authority(),
	}
	if r.Hook.IsZero() {
		payload.Model = r.Job.Agent.Routes[0].String()
	}
	text := payload.Payload()
	envelope, err := ecl.Envelope(payload, ecl.PayloadName, text)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(r.Folder, ecl.PayloadName), text, 0o600), os.WriteFile(filepath.Join(r.Folder, ecl.EnvelopeName), envelope, 0o600))
}

// Complaint says why a repair that has come to an end needs a person, and whether
// setting the machine up is all that they need do.
func Complaint(r run.Repair) (message string, setup bool) {
	var lines []string
	setup = true
	for _, t := range r.Tracks {
		if t.Result.Good() {
			continue
		}
		line := t.Detail
		if t.Name != "" {
			line = fmt.Sprintf("%s is %s: %s", t.Name, strings.ToUpper(string(t.Result)), line)
		} else if t.Result == run.Flaky {
			line = "flaky: " + line
		}
		if n := len(t.Failures); n > 0 {
			line += "\n" + words.Cut(t.Failures[n-1].Error, 400)
		}
		lines, setup = append(lines, line), setup && t.Cause == run.Environment
	}
	return strings.Join(append(lines, "report: "+r.Report), "\n"), setup
}
