package fix

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A report tells a person how far a repair came, in Markdown.
type report struct {
	Task
	run.Repair
	worktree string
	cutShort error
}

func (r report) String() string {
	var text strings.Builder
	section := func(heading, body string) { fmt.Fprintf(&text, "\n%s\n\n%s\n", heading, strings.TrimSpace(body)) }
	fmt.Fprintf(&text, "# Run %s did not get %s to pass\n", r.Run, code(r.Verify.String()))
	if r.cutShort != nil {
		fmt.Fprintf(&text, "\nIt was cut short:\n\n%s\n", fenced(r.cutShort.Error()))
	}
	for _, t := range r.Tracks {
		level := "## "
		if t.Name != "" {
			level = "### "
			section("## "+t.Name+": "+strings.ToUpper(cmp.Or(string(t.Result), "unfinished")), r.checked(t))
		}
		if !t.Result.Good() {
			section(level+"Attempts", attemptsOf(t))
			section(level+"Evidence", evidenceOf(t))
			section(level+"Root-cause assessment", assessment(t))
			section(level+"Recommended actions", bullets(r.actions(t)...))
		}
	}
	section("## How to resume and reproduce", r.resumption())
	return text.String()
}

// checked says what a track was held to.
func (r report) checked(t run.Track) string {
	if t.Name == run.Merge && slices.ContainsFunc(r.Tracks, func(t run.Track) bool { return t.Name != run.Merge && !t.Result.Good() }) {
		return "A track was left out, so it was held only to the checks of those that were joined."
	}
	return "Its check is " + code(r.command(t)) + "."
}

func (r report) command(t run.Track) string {
	if i := slices.IndexFunc(r.Task.Tracks, func(own spec.Track) bool { return own.Name == t.Name }); i >= 0 {
		return r.Task.Tracks[i].Verify.String()
	}
	return r.Verify.String()
}

func attemptsOf(t run.Track) string {
	if len(t.Fixes) == 0 {
		return "None."
	}
	cell := func(text string) string { return strings.ReplaceAll(words.Line(text, 160), "|", `\|`) }
	table := "| # | Failure | Approach | Files | Result |\n|---|---|---|---|---|\n"
	for i, fix := range t.Fixes {
		f, result := t.Failures[fix.Failure], "kept"
		switch after := slices.IndexFunc(t.Failures, func(f run.Failure) bool { return f.Commit == fix.Commit }); {
		case !fix.Ended:
			result = "cut off"
		case fix.Commit == "":
			result = t.Detail
		case after >= 0:
			result = "kept; then " + t.Failures[after].Category + " " + t.Failures[after].Error
		}
		table += fmt.Sprintf("| %d | %s | %s | %s | %s |\n", i+1,
			cell(f.Category+" "+f.Error), cell(cmp.Or(fix.Hypothesis.What, "not given")), cell(strings.Join(fix.Files, ", ")), cell(result))
	}
	return table
}

func evidenceOf(t run.Track) string {
	if len(t.Failures) == 0 {
		return "No failure of the check was seen."
	}
	f := t.Failures[len(t.Failures)-1]
	return fenced(f.Error) + "\n\n" + bullets(
		labelled("Category", f.Category), labelled("Failing tests", strings.Join(f.Tests, ", ")), labelled("Places", strings.Join(f.Places, ", ")))
}

func assessment(t run.Track) string {
	lines := []string{labelled("Why walle stopped", t.Detail)}
	label := "The fixer's last hypothesis"
	for _, fix := range slices.Backward(t.Fixes) {
		if h := fix.Hypothesis; h != (run.Hypothesis{}) {
			details := slices.DeleteFunc([]string{labelled("where", h.Where), labelled("confidence", h.Confidence), labelled("risk", h.Risk)}, blank)
			lines = append(lines, labelled(label, strings.TrimSuffix(cmp.Or(h.Why, h.What, "none")+" ("+strings.Join(details, "; ")+")", " ()")))
			label = "An earlier one"
		}
	}
	if len(lines) == 1 {
		lines = append(lines, "No root cause was proposed.")
	}
	return bullets(lines...)
}

func (r report) actions(t run.Track) []string {
	refused := code(filepath.Join(attemptFolder(r.Folder, t.Name, len(t.Fixes)), changeFile))
	switch {
	case t.Result == run.Flaky:
		return []string{"Find what differs between two runs: order, time, randomness or shared state.", "Do not take the pass for a fix."}
	case t.Cause == run.NoEvidence:
		return []string{"Run the check yourself, and see what it does.", "Have it print the failing test or a file:line, or give `junit` a report to read."}
	case t.Cause == run.Environment:
		return []string{"Install or start what the error names.", "A worktree has none of the files that git ignores, and no submodules; `setup` can install them.",
			"If a write was denied, add that folder to the job's write roots."}
	case t.Cause == run.Protected:
		return []string{"Read the change that was undone: " + refused + ".", "If that file is what is wrong, correct it yourself, or give a `protect` list of your own, without it."}
	case t.Cause == run.OutOfScope, t.Cause == run.TooLarge:
		return []string{"Read the change that was undone: " + refused + ".", "If it is right, apply it, or widen `scope`, `max_lines` or `max_files`."}
	case t.Cause == run.LowConfidence:
		return []string{"Check the hypothesis. Its change, if any, is in " + refused + ".", "Say what the right behaviour is in `criteria`."}
	case t.Cause == run.MaxAttempts, t.Cause == run.OverBudget:
		return []string{"If the attempts were getting closer, resume: the counts start again.", "Or raise `max_attempts` or the budget."}
	case t.Cause == "":
		return []string{"Deal with what cut it short, and resume: the counts go on."}
	}
	return []string{"Check that the test is right, and that no other test asks for the opposite.", "Say what was ruled out in `criteria`, or fix it by hand from the evidence."}
}

func (r report) resumption() string {
	lines := []string{labelled("Branch, with the fixes that were kept", r.Repair.Branch), labelled("Their diff", r.Diff)}
	for _, t := range r.Tracks {
		lines = append(lines, labelled("Branch of "+t.Name+", which was not merged", t.Branch))
	}
	dir := spec.Command{Argv: []string{"cd", filepath.Join(r.worktree, r.Dir)}}
	return bullets(append(lines,
		labelled("Feedback and logs", r.Folder),
		labelled("To reproduce", code(dir.String()+" && "+r.Verify.String())),
		labelled("To resume, with any edits that you make in that folder", code("walle run "+r.Job.Name+" --from "+r.Run)))...)
}

func (r report) authority() string {
	writes := "wherever its user can"
	if roots := r.Job.Permissions.WriteRoots; roots != nil {
		writes = "in " + strings.Join(append([]string{"its worktree"}, roots...), ", ")
	}
	return bullets("The fixer could write "+writes+".", labelled("Scope", strings.Join(r.Scope, ", ")),
		fmt.Sprintf("Limits: %d lines in %d files.", r.MaxLines, r.MaxFiles), "This report grants nothing more.")
}

func blank(text string) bool { return text == "" }

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + value
}

func bullets(items ...string) string {
	return "- " + strings.Join(slices.DeleteFunc(items, blank), "\n- ")
}

func code(text string) string { return "`" + strings.TrimSpace(text) + "`" }

// fenced leaves room for a fence within the text.
func fenced(text string) string {
	return "````text\n" + strings.ReplaceAll(text, "````", "'''' ") + "\n````"
}
