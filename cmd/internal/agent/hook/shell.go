package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxScript = 100_000 // bytes

// A script is a Bash call being held against rules.
type script struct {
	rules []string
	call  Call
	moved bool // it has changed folder, so a relative path could be anywhere
}

// scriptAllowed needs every command to be allowed, however deep it is in pipes,
// lists and substitutions. What cannot be parsed is not.
func scriptAllowed(rules []string, c Call) bool {
	if len(c.Input) > maxScript || !Offers(rules, "Bash") && !Offers(rules, "Read") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(c.Input), "")
	if err != nil || len(file.Stmts) == 0 {
		return false
	}
	s := script{rules: rules, call: c}
	for node := range syntax.Preorder(file) {
		if !s.allows(node) {
			return false
		}
	}
	return true
}

func (s *script) allows(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.CallExpr:
		return s.allowsCommand(n)
	case *syntax.Redirect:
		return s.allowsRedirect(n)
	case *syntax.ParamExp: // its other forms can assign, or evaluate what a variable holds
		return n.Exp == nil && n.Index == nil && n.Slice == nil && !n.Excl
	case *syntax.WordIter:
		return n.Name.Value == strings.ToLower(n.Name.Value) // not PATH
	case *syntax.DeclClause, *syntax.FuncDecl, *syntax.LetClause, *syntax.ArithmCmd, *syntax.ArithmExp,
		*syntax.CStyleLoop, *syntax.TestClause, *syntax.CoprocClause:
		return false // each can change what an allowed name runs, or run text as code
	}
	return true
}

func (s *script) allowsCommand(c *syntax.CallExpr) bool {
	var assigned, args []string
	for _, a := range c.Assigns {
		if a.Name == nil || !harmlessVariable(a.Name.Value) {
			assigned = append(assigned, s.source(a))
		}
	}
	plain := true
	for _, w := range c.Args {
		text, known := s.word(w)
		args, plain = append(args, text), plain && known
	}
	matches := func(args []string) bool {
		line := strings.Join(slices.Concat(assigned, args), " ")
		return slices.ContainsFunc(patternsFor(s.rules, "Bash"), func(pattern string) bool { return commandMatches(pattern, line) })
	}
	inner := unwrap(args)
	if len(inner) == 0 {
		return matches(args)
	}
	s.moved = s.moved || inner[0] == "cd" || inner[0] == "pushd"
	if matches(args) || matches(inner) {
		return true
	}
	return assigned == nil && (inert(inner[0]) || slices.Contains(patternsFor(s.rules, "Read"), "") && onlyReads(inner, plain))
}

func commandMatches(pattern, line string) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = prefix + " *"
	}
	bare, open := strings.CutSuffix(pattern, " *")
	return wildcard(pattern, ".*", line) || open && wildcard(bare, ".*", line)
}

// allowsRedirect takes output to a file for an edit of it.
func (s *script) allowsRedirect(r *syntax.Redirect) bool {
	target, known := s.word(r.Word)
	switch {
	case r.Op == syntax.Hdoc, r.Op == syntax.DashHdoc, r.Op == syntax.WordHdoc, target == "/dev/null":
		return true
	case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && strings.Trim(target, "0123456789-") == "":
		return true
	case strings.HasPrefix(target, "/dev/tcp/"), strings.HasPrefix(target, "/dev/udp/"):
		return false
	}
	tool := "Edit"
	if r.Op == syntax.RdrIn {
		tool = "Read"
	}
	if !known || s.moved && !filepath.IsAbs(target) {
		target = "" // which only a rule for every path allows
	}
	return Allowed(s.rules, Call{Tool: tool, Input: target, Dir: s.call.Dir, Root: s.call.Root})
}

// word returns a word without its quotes, and whether that is all there is to it.
// Otherwise the shell will expand it, and it is returned as written.
func (s *script) word(w *syntax.Word) (text string, known bool) {
	for _, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(p.Value, `\*?[{`) || strings.HasPrefix(p.Value, "~") {
				return s.source(w), false
			}
			text += p.Value
		case *syntax.SglQuoted:
			if p.Dollar {
				return s.source(w), false
			}
			text += p.Value
		case *syntax.DblQuoted:
			inner := (&syntax.Word{Parts: p.Parts}).Lit()
			if inner == "" && len(p.Parts) > 0 {
				return s.source(w), false
			}
			text += inner
		default:
			return s.source(w), false
		}
	}
	return text, true
}

func (s *script) source(n syntax.Node) string { return s.call.Input[n.Pos().Offset():n.End().Offset()] }
