package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A walker follows a script in the order that it runs. Where the script could go
// either way, it takes both.
type walker struct {
	Script
	scope
	dirs      []string   // the folders that the shell may be in
	left      [][]string // those that it was in before each cd
	variables map[string][]Word
	env       Env
	sourced   bool // it has run a file in this shell, which may have set any variable
	functions map[string]function
	written   map[string][]*Command // by path, the commands whose output is in a file
	expanded  int                   // bytes
}

// A scope is what a command inherits from those around it.
type scope struct {
	text             string // that the nodes' offsets refer to
	feeds            []*Command
	via              *Command
	depth            int
	elevated, remote bool
	maybe            bool // this part might not run, or not in this shell
}

type function struct {
	text string
	body *syntax.Stmt
}

func (w *walker) walk(node syntax.Node) { syntax.Walk(node, w.visit) }

func (w *walker) spent() bool { return len(w.Commands) > maxCommands || w.expanded > maxExpanded }

// charge counts against the limit what it will take to judge c: to follow the links in
// its paths, and to read what flows into it.
func (w *walker) charge(c *Command) {
	const perFile, perWord = 200, 2
	w.expanded += len(c.Args)
	for _, f := range c.Files {
		depth := strings.Count(f.Path, "/")
		w.expanded += perFile + len(f.Path) + depth*depth
	}
	for _, source := range c.Sources() {
		w.expanded += perWord
		for _, arg := range source.Args {
			w.expanded += perWord + len(arg.Text)
		}
		if w.spent() {
			return
		}
	}
}

func (w *walker) visit(node syntax.Node) bool {
	if node == nil || w.spent() {
		return false
	}
	w.Rebinds = w.Rebinds || w.via == nil && rebinds(node)
	switch n := node.(type) {
	case *syntax.Stmt:
		w.statement(n)
	case *syntax.CallExpr:
		w.call(n)
	case *syntax.BinaryCmd:
		w.binary(n)
	case *syntax.Assign:
		w.assign(n)
	case *syntax.WordIter:
		w.iterate(n)
	case *syntax.BinaryArithm:
		if name, ok := n.X.(*syntax.Word); ok && n.Op == syntax.Assgn {
			w.compute(name.Lit())
		}
		return true
	case *syntax.FuncDecl:
		w.declare(n)
	case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
		w.apart(func() { w.children(n) })
	case *syntax.IfClause, *syntax.CaseItem, *syntax.WhileClause, *syntax.ForClause:
		w.perhaps(func() { w.children(n) })
	case *syntax.ExtGlob: // the parser does not look inside
		if strings.Contains(n.Pattern.Value, "$(") || strings.Contains(n.Pattern.Value, "`") {
			w.Rebinds = true
			w.doubt(w.source(n), "holds a command inside a pattern")
		}
	default:
		return true
	}
	return false
}

func (w *walker) children(parent syntax.Node) {
	syntax.Walk(parent, func(n syntax.Node) bool { return n == parent || w.visit(n) })
}

func rebinds(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.ParamExp: // its other forms can assign, or evaluate what a variable holds
		return n.Exp != nil || n.Index != nil || n.Slice != nil || n.Excl
	case *syntax.WordIter:
		return n.Name.Value != strings.ToLower(n.Name.Value) // such as PATH
	case *syntax.DeclClause, *syntax.FuncDecl, *syntax.LetClause, *syntax.ArithmCmd, *syntax.ArithmExp,
		*syntax.CStyleLoop, *syntax.TestClause, *syntax.CoprocClause:
		return true
	}
	return false
}

// during returns the commands that f finds, and undoes its changes to the scope.
func (w *walker) during(f func()) []*Command {
	outer, first := w.scope, len(w.Commands)
	f()
	w.scope = outer
	return slices.Clip(w.Commands[first:])
}

// apart is for what runs in a process of its own.
func (w *walker) apart(f func()) []*Command {
	dirs, left := w.dirs, w.left
	defer func() { w.dirs, w.left = dirs, left }()
	return w.during(func() { w.maybe = true; f() })
}

// perhaps is for what might not run.
func (w *walker) perhaps(f func()) {
	dirs := w.dirs
	w.during(func() { w.maybe = true; f() })
	w.moveTo(slices.Concat(dirs, w.dirs))
}

func (w *walker) binary(n *syntax.BinaryCmd) {
	switch n.Op {
	case syntax.Pipe, syntax.PipeAll:
		before := w.apart(func() { w.walk(n.X) })
		w.apart(func() { w.feed(before); w.walk(n.Y) })
	case syntax.OrStmt:
		w.walk(n.X)
		w.perhaps(func() { w.walk(n.Y) })
	default: // what follows "a && cd b" nearly always counts on the cd
		w.walk(n.X)
		w.during(func() { w.maybe = true; w.walk(n.Y) })
	}
}

func (w *walker) feed(commands []*Command) {
	w.expanded += len(w.feeds)
	if len(w.feeds) > 0 {
		commands = slices.Concat(w.feeds, commands)
	}
	w.feeds = commands
}

func (w *walker) statement(s *syntax.Stmt) {
	dirs := w.dirs
	inside := w.during(func() {
		for _, r := range s.Redirs {
			if isInput(r) {
				w.feed(w.redirect(s, r, dirs))
			}
		}
		switch {
		case s.Cmd == nil:
		case s.Background:
			w.apart(func() { w.walk(s.Cmd) })
		default:
			w.walk(s.Cmd)
		}
	})
	for _, r := range s.Redirs {
		if !isInput(r) {
			w.during(func() { w.feed(inside); w.redirect(s, r, dirs) })
		}
	}
}

// declare walks the body even if no call is in sight: a later script may make one.
func (w *walker) declare(n *syntax.FuncDecl) {
	w.apart(func() { w.walk(n.Body) })
	if w.functions == nil {
		w.functions = map[string]function{}
	}
	if n.Name != nil {
		w.functions[n.Name.Value] = function{w.text, n.Body}
	}
}

func (w *walker) add(c *Command) *Command {
	c.Via, c.Feeds, c.Elevated, c.Remote = w.via, w.feeds, w.elevated, w.remote
	w.Commands = append(w.Commands, c)
	return c
}

func (w *walker) doubt(source, why string) {
	if w.Doubt == nil {
		w.Doubt = &Doubt{source, why}
	}
}

// source bounds the offsets, which the parser can get wrong inside nested backquotes.
func (w *walker) source(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(w.text))
	return w.text[min(int(n.Pos().Offset()), end):end]
}
