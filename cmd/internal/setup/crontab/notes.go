package crontab

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// notes lists what a person should know of a line that has become a job.
func (e entry) notes() []string {
	notes := slices.Concat(e.scheduleNotes(), e.pathNotes())
	file, err := parseShell(e.command)
	if err != nil {
		if e.stdin != "" {
			notes = append(notes, "cron ends the command at its first bare %, which leaves it unfinished; move the rest from `stdin` back to `run`")
		}
		return notes
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if s, ok := n.(*syntax.Stmt); ok {
			if note := statementNote(s, e.command); note != "" && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		_, substitution := n.(*syntax.CmdSubst)
		return !substitution
	})
	if e.script() != e.command {
		notes = append(notes, "its opening test is now an `if`, so that a false one is no failure; put the && back if it should be one")
	}
	return notes
}

func (e entry) scheduleNotes() (notes []string) {
	if fields := strings.Fields(strings.ToLower(e.schedule)); len(fields) == 5 {
		weekdays := fields[4] + ","
		if strings.Contains(weekdays, "#") || strings.Contains(weekdays, "-sun,") || strings.Contains(weekdays, "-0,") {
			notes = append(notes, fmt.Sprintf("crons differ on the weekdays %q; check them with `walle next`", fields[4]))
		}
	}
	return notes
}

// changedVariables compares a line's variables with those of the job that it became.
func (e entry) changedVariables(j *spec.Job) (notes []string) {
	for _, v := range e.vars {
		if len(j.Problems) == 0 && v.name != "LOGNAME" && isShellName(v.name) && !v.isSecret() && j.Env[v.name] != v.value {
			notes = append(notes, v.name+" is not as the recipe has it; edit the recipe, or delete it and import again")
		}
	}
	return notes
}

// earlierForms names the jobs, among those whose lines are gone, that run the same command.
func (e entry) earlierForms(orphans origins) (notes []string) {
	for _, jobs := range orphans {
		for _, j := range jobs {
			if len(j.Phases) == 1 && j.Phases[0].Run.Script == e.script() {
				notes = append(notes, j.Name+" runs the same command; if that came from this line before an edit, delete its recipe")
			}
		}
	}
	slices.Sort(notes)
	return notes
}

// pathNotes matters where a cron's own default PATH is longer than Debian's.
func (e entry) pathNotes() (notes []string) {
	if _, set := e.vars.get("PATH"); set || strings.Contains(e.command, "PATH=") {
		return nil
	}
	script, _ := shell.Parse(e.command, "/", nil) // one that cannot be parsed has no commands
	for _, c := range script.Commands {
		if c.Written == nil || len(c.Written.Words) == 0 || strings.Contains(c.Written.Words[0], "/") {
			continue
		}
		name := c.Written.Words[0]
		if _, err := proc.LookPath(name, "/", []string{"PATH=" + defaultPath}); err != nil {
			if found, err := exec.LookPath(name); err == nil {
				notes = append(notes, fmt.Sprintf("%s is not on cron's PATH of %s; add its folder to PATH in `env`", found, defaultPath))
			}
		}
	}
	return slices.Compact(notes)
}

func statementNote(s *syntax.Stmt, source string) string {
	switch to := errorsGoTo(s, source); {
	case to == "/dev/null":
		return "its errors are thrown away, so walle cannot quote them; remove the redirection to /dev/null"
	case to != "":
		return "its errors go to " + to + ", so walle cannot quote them; remove that redirection, as walle keeps the output"
	case s.Background:
		return "it goes into the background, so walle cannot tell whether it fails; remove the &"
	}
	return ""
}

// errorsGoTo returns the file that takes a statement's standard error, if one does.
func errorsGoTo(s *syntax.Stmt, source string) string {
	files := map[string]string{} // by descriptor
	for _, r := range s.Redirs {
		fd, target := "1", source[r.Word.Pos().Offset():r.Word.End().Offset()]
		if r.N != nil {
			fd = r.N.Value
		}
		switch {
		case r.Op == syntax.DplOut && target == "-":
			files[fd] = "/dev/null"
		case r.Op == syntax.DplOut && len(target) == 1:
			files[fd] = files[target]
		case r.Op == syntax.DplOut, r.Op == syntax.RdrAll, r.Op == syntax.AppAll:
			files["1"], files["2"] = target, target
		case r.Op == syntax.RdrOut, r.Op == syntax.AppOut:
			files[fd] = target
		}
	}
	return files["2"]
}
