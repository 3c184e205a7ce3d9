package inspect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/walle/walle/spec"
)

// A mention is a word of a command that may name a file.
type mention struct {
	path   string
	script bool // it is in the place of something to execute, rather than of data
}

// mentions finds the files that a job's commands seem to run: in each simple
// command, the first two words, and whatever follows an interpreter or a wrapper.
func mentions(j *spec.Job) []mention {
	s := scan{job: j}
	s.command(j.When, j.Dir)
	s.command(j.Requires.Check, j.Dir)
	dir := j.Dir
	if j.Workspace.Mode != spec.Current {
		dir = "" // a relative path names something in a workspace that does not exist yet
	}
	for _, p := range j.Phases {
		s.command(p.When, dir)
		s.command(p.Run, dir)
		if f := p.Fix; f != nil {
			s.command(f.Setup, dir)
			s.command(f.Hook, dir)
			s.command(f.Verify, dir)
			for _, t := range f.Tracks {
				s.command(t.Verify, dir)
			}
		}
		for _, proof := range p.Proof {
			s.command(proof.Command, dir)
		}
	}
	if j.Agent != nil {
		for _, r := range j.Agent.Routes {
			if r.Provider.Type == spec.CommandProvider { // a vendor's CLI updates itself
				s.command(r.Provider.Command, r.Provider.Dir)
				s.command(r.Provider.Command, dir)
			}
		}
	}
	return s.found
}

// Scripts returns the scripts that one of a job's commands runs, when started in dir.
func Scripts(j *spec.Job, c spec.Command, dir string) (paths []string) {
	s := scan{job: j}
	s.command(c, dir)
	for _, m := range s.found {
		if m.script && isText(m.path) {
			paths = append(paths, m.path)
		}
	}
	return paths
}

type scan struct {
	job   *spec.Job
	dir   string
	found []mention
}

func (s *scan) command(c spec.Command, dir string) {
	s.dir = dir
	s.call(c.Argv)
	s.script(c.Script)
}

func (s *scan) script(text string) {
	if text == "" {
		return
	}
	tree, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil { // it may be for another kind of shell
		s.call(strings.Fields(text))
		return
	}
	s.apart(tree)
}

// apart scans what runs in a shell of its own, where a cd goes no further.
func (s *scan) apart(root syntax.Node) {
	defer func(dir string) { s.dir = dir }(s.dir)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root {
				s.apart(node)
				return false
			}
		case *syntax.CallExpr:
			var args []string
			for _, word := range node.Args {
				args = append(args, s.word(word))
			}
			s.call(args)
		}
		return true
	})
}

func (s *scan) call(args []string) {
	if len(args) == 0 {
		return
	}
	if strings.Contains(args[0], "/") {
		s.add(args[0], true)
	}
	if len(args) == 1 {
		return
	}
	switch program := filepath.Base(args[0]); {
	case program == "cd":
		s.dir = s.path(args[1])
	case onlyParses(program, args[1:]):
		s.add(args[len(args)-1], false)
	case isInterpreter(program):
		s.interpreted(args[1:])
	case isWrapper(program):
		runs := func(arg string) bool { return isInterpreter(filepath.Base(arg)) || isExecutable(s.path(arg)) }
		if i := slices.IndexFunc(args[1:], runs); i >= 0 {
			s.call(args[1+i:])
		}
	default:
		s.add(args[1], false)
	}
}

// onlyParses reports whether an interpreter is asked to check one file's syntax, and not to run it.
func onlyParses(program string, args []string) bool {
	switch strings.TrimRight(program, "0123456789.") + " " + strings.Join(args[:len(args)-1], " ") {
	case "sh -n", "bash -n", "zsh -n", "node --check", "python -m py_compile":
		return true
	}
	return false
}

// interpreted finds the script among an interpreter's arguments: the first that names a file.
func (s *scan) interpreted(args []string) {
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c") && i+1 < len(args) {
			s.script(args[i+1])
			return
		}
		if s.add(arg, true); isFile(s.path(arg)) {
			return
		}
	}
}

func (s *scan) add(word string, script bool) {
	if path := s.path(word); path != "" {
		s.found = append(s.found, mention{path, script})
	}
}

func (s *scan) path(word string) string {
	switch {
	case filepath.IsAbs(word):
		return filepath.Clean(word)
	case word == "" || s.dir == "" || strings.HasPrefix(word, "-"):
		return ""
	}
	return filepath.Join(s.dir, word)
}

// word returns what a word expands to, or "" if only running the shell could tell.
func (s *scan) word(w *syntax.Word) string {
	text, ok := s.parts(w.Parts)
	if !ok {
		return ""
	}
	if rest, home := strings.CutPrefix(text, "~/"); home {
		return filepath.Join(s.variable("HOME"), rest)
	}
	return text
}

func (s *scan) parts(parts []syntax.WordPart) (text string, ok bool) {
	for _, part := range parts {
		piece, known := "", true
		switch part := part.(type) {
		case *syntax.Lit:
			piece = strings.ReplaceAll(part.Value, `\ `, " ")
		case *syntax.SglQuoted:
			piece = part.Value
		case *syntax.DblQuoted:
			piece, known = s.parts(part.Parts)
		case *syntax.ParamExp:
			if part.Param != nil && part.Exp == nil {
				piece = s.variable(part.Param.Value)
			}
			known = piece != ""
		default:
			known = false
		}
		if !known {
			return "", false
		}
		text += piece
	}
	return text, true
}

// variable knows only what is the same under cron as in a person's shell.
func (s *scan) variable(name string) string {
	if value, ok := s.job.Env[name]; ok {
		return value
	}
	switch name {
	case "HOME":
		return os.Getenv(name)
	case "PWD":
		return s.dir
	case "WALLE_RECIPE_DIR":
		return filepath.Dir(s.job.File)
	}
	return ""
}

func isInterpreter(program string) bool {
	switch strings.TrimRight(program, "0123456789.") {
	case "sh", "bash", "dash", "zsh", "ksh", "fish", "source", "pwsh", "python", "node", "deno", "bun", "tsx",
		"ruby", "perl", "php", "lua", "Rscript", "osascript":
		return true
	}
	return program == "."
}

func isWrapper(program string) bool {
	switch program {
	case "exec", "env", "sudo", "doas", "nice", "ionice", "nohup", "timeout", "flock", "chronic", "command", "setsid", "stdbuf":
		return true
	}
	return false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
