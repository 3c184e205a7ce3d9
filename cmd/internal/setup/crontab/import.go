package crontab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/internal/textfile"
	"github.com/walle/walle/spec"
)

// Options say where an import goes, and for whom.
type Options struct {
	Recipes string // the recipe folder
	Secrets string // the folder for env files
	User    string // who will run the jobs
	System  bool   // each line names its user
}

// An Outcome is what became of a line.
type Outcome string

// The outcomes.
const (
	Imported Outcome = "imported"
	Known    Outcome = "already_imported"
	Skipped  Outcome = "skipped" // it is not this user's, or is walle's own tick
	Failed   Outcome = "failed"
)

// A Report says what an import did.
type Report struct {
	Lines    []Line   `json:"lines"`
	Channels []string `json:"channels"` // those added to the Settings
}

// A Line is one of a crontab's that is neither a comment nor a variable.
type Line struct {
	Line    int      `json:"line"`
	Outcome Outcome  `json:"outcome"`
	Job     *string  `json:"job"`
	File    *string  `json:"file"`
	Notes   []string `json:"notes"`
}

// Count returns how many lines had an outcome.
func (r Report) Count(o Outcome) (n int) {
	for _, l := range r.Lines {
		if l.Outcome == o {
			n++
		}
	}
	return n
}

// Read returns the text of a crontab file, however an editor saved it.
func Read(r io.Reader) (string, error) {
	text, err := textfile.From(r)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fmt.Errorf("%w, which no crontab is", err)
	}
	return text, err
}

type importer struct {
	Options
	set       *spec.Set
	mixedMail bool
	report    Report
	envFiles  map[string]string // by the secrets in them
	said      map[string]bool
}

// Import writes a recipe for each line that has none. It overwrites nothing.
func Import(text string, o Options) (Report, error) {
	if err := os.MkdirAll(o.Recipes, 0o700); err != nil {
		return Report{}, err
	}
	set, err := spec.Load(o.Recipes, nil)
	if err != nil {
		return Report{}, err
	}
	im := &importer{Options: o, set: set, report: Report{[]Line{}, []string{}}, envFiles: map[string]string{}, said: map[string]bool{}}
	entries := parse(text, o.System)
	var ours []entry
	for _, e := range entries {
		if outcome, _ := im.objection(e); outcome == "" {
			ours = append(ours, e)
		}
	}
	im.mixedMail = im.mailDiffers(ours)
	names, made := nameAll(ours), originsOf(set)
	for _, e := range entries {
		line := Line{Line: e.line, Notes: []string{}}
		if outcome, why := im.objection(e); outcome != "" {
			line.Outcome, line.Notes = outcome, []string{why}
		} else if j := made.take(e); j != nil {
			line.Outcome, line.Job, line.File, names = Known, &j.Name, &j.File, names[1:]
			line.Notes = append(line.Notes, im.once(e.changedVariables(j))...)
		} else {
			im.create(&line, e, name.Unique(names[0], im.taken))
			names = names[1:]
		}
		im.report.Lines = append(im.report.Lines, line)
	}
	for i, e := range entries {
		if line := &im.report.Lines[i]; line.Outcome == Imported {
			line.Notes = append(line.Notes, e.earlierForms(made)...)
		}
	}
	return im.report, nil
}

// objection says why an entry cannot become a job, if it cannot.
func (im *importer) objection(e entry) (Outcome, string) {
	if e.err != nil {
		return Failed, e.err.Error()
	}
	zone, _ := e.vars.get("CRON_TZ")
	first, _ := cutWord(e.command)
	switch _, err := spec.ParseSchedule(e.schedule, zone); {
	case err != nil:
		return Failed, err.Error()
	case e.isTick():
		return Skipped, "it is walle's own tick"
	case !im.System && im.isUser(first, e.vars):
		return Failed, fmt.Sprintf("its command starts with the user %s; add --system for a crontab with a user column", first)
	case im.System && strings.ContainsAny(e.user, "/=[("):
		return Failed, fmt.Sprintf("%q is no user's name; leave out --system for a crontab with no user column", e.user)
	case im.System && e.user != im.User:
		if _, err := user.Lookup(e.user); err != nil {
			return Skipped, fmt.Sprintf("it runs as %s, who is no user here; leave out --system for a crontab with no user column", e.user)
		}
		return Skipped, fmt.Sprintf("it runs as %s, and walle would run it as %s; import it again as %[1]s", e.user, im.User)
	}
	return "", ""
}

// isUser reports whether a command's first word is an account, and not a program that shares its name.
func (im *importer) isUser(word string, vars variables) bool {
	if _, err := user.Lookup(word); err != nil && word != im.User {
		return false
	}
	path, _ := vars.get("PATH")
	_, err := proc.LookPath(word, "/", []string{"PATH=" + cmp.Or(path, os.Getenv("PATH"))})
	return err != nil
}

func (im *importer) path(name string) string { return filepath.Join(im.Recipes, name+".yaml") }

func (im *importer) taken(name string) bool {
	return disk.Exists(im.path(name)) || im.set.Job(name) != nil
}

// create leaves no recipe that would not run, since its line is then better left to cron.
func (im *importer) create(line *Line, e entry, name string) {
	d, path := im.draft(e), im.path(name)
	err := d.write(path)
	if err == nil {
		if err = im.check(name); err != nil {
			os.Remove(path)
		}
	}
	if err != nil {
		if im.envFiles[d.secrets.key()] == "" {
			os.Remove(d.envFile)
		}
		line.Outcome, line.Notes = Failed, []string{err.Error()}
		return
	}
	im.envFiles[d.secrets.key()] = d.envFile
	line.Outcome, line.Job, line.File = Imported, &name, &path
	line.Notes = append(append(line.Notes, e.notes()...), im.once(d.notes)...)
}

// once keeps a note about a variable from being repeated for every line below it.
func (im *importer) once(notes []string) (fresh []string) {
	for _, note := range notes {
		if !im.said[note] {
			im.said[note], fresh = true, append(fresh, note)
		}
	}
	return fresh
}

func (im *importer) check(name string) error {
	files := []string{im.path(name)}
	for _, source := range im.set.Sources {
		if source.Shared {
			files = append(files, source.Path)
		}
	}
	set, err := spec.LoadFiles(im.Recipes, files, nil)
	if err != nil {
		return err
	}
	if j := set.Job(name); j != nil && len(j.Problems) > 0 {
		return fmt.Errorf("its recipe would be invalid: %s; %s", j.Problems[0].Message, j.Problems[0].Hint)
	}
	return nil
}
