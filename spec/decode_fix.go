package spec

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walle/walle/spec/internal/document"
)

func (d decoder) fix(n *node) *Fix {
	if n == nil {
		return nil
	}
	d.oneOf(n, "models", "fix_hook")
	d.checkRoutes(n.Get("models"))
	f := &Fix{
		Check: d.check(n, Check{}),
		Hook:  d.command(n.Get("fix_hook")),
		Setup: d.command(n.Get("setup")),
		Dir:   d.inWorktree(n.Get("dir")),

		MaxAttempts: number(n.Get("max_attempts"), 5),
		MaxLines:    number(n.Get("max_lines"), 200),
		MaxFiles:    number(n.Get("max_files"), 10),
		Protect:     each(n.Get("protect"), d.glob),

		Sender:   cmp.Or(n.Get("sender").Text(), "vivi"),
		Receiver: cmp.Or(n.Get("receiver").Text(), "vigil"),
	}
	for _, track := range n.Get("tracks").Items() {
		name := track.Get("name")
		if name.Text() == "merge" {
			d.fail(name, ` cannot be "merge", which is the step after the tracks`, "rename the track")
		} else if slices.ContainsFunc(f.Tracks, func(t Track) bool { return t.Name == name.Text() }) && name != nil {
			d.fail(name, ": two tracks are named "+document.Quote(name.Text()), "rename one of them")
		}
		f.Tracks = append(f.Tracks, Track{name.Text(), d.check(track, f.Check)})
	}
	return f
}

// check takes from the whole fix what a track does not say.
func (d decoder) check(n *node, whole Check) Check {
	c := Check{
		Verify:   d.command(n.Get("verify")),
		JUnit:    cmp.Or(d.inWorktree(n.Get("junit")), whole.JUnit),
		Criteria: cmp.Or(d.text(n.Get("criteria")), whole.Criteria),
		Scope:    some(n.Get("scope"), d.glob),
	}
	if c.Scope == nil {
		c.Scope = whole.Scope
	}
	return c
}

func (d decoder) inWorktree(n *node) string {
	if n == nil {
		return ""
	}
	if path := d.text(n); !filepath.IsLocal(path) || strings.HasPrefix(path, "~") {
		d.fail(n, ": "+document.Quote(path)+" is not inside the worktree", "give a relative path, with no .. in it")
	}
	return n.Text()
}

func (d decoder) glob(n *node) string {
	if !doublestar.ValidatePattern(d.inWorktree(n)) {
		d.fail(n, ": "+document.Quote(n.Text())+" is not a glob", `close each [ and {, as in "src/**/*.{c,h}"`)
	} else if strings.HasPrefix(n.Text(), "!") {
		d.fail(n, ": "+document.Quote(n.Text())+" is a negated glob, which is not supported", "list the files that it should match")
	}
	return n.Text()
}

// fixes returns the job's `fix` mappings.
func (d decoder) fixes() (found []*node) {
	for _, n := range append([]*node{d.root}, d.root.Get("phases").Items()...) {
		if fix := n.Get("fix"); fix != nil {
			found = append(found, fix)
		}
	}
	return found
}

// models returns the job's own routes, which a fix may spell too.
func (d decoder) models() *node {
	models := d.root.Get("models")
	for _, fix := range d.fixes() {
		if n := fix.Get("models"); models == nil {
			models = n
		} else if n != nil {
			d.fail(n, " is the job's second list of models", "keep one, at the top of the recipe")
		}
	}
	return models
}

// houseFixes gives a job with a fix the worktree that it needs, which makes the fix repeatable.
func (d decoder) houseFixes(j *draft) {
	if len(d.fixes()) == 0 {
		return
	}
	if own := d.root.Get("workspace"); own != nil && cmp.Or(j.Workspace.Mode, Worktree) != Worktree {
		d.fail(own, " must be a worktree in a job with a fix", "write `workspace: {mode: worktree, path: REPOSITORY}`")
	} else if j.Workspace.Mode != Worktree {
		j.Workspace = Workspace{Mode: Worktree, Ref: "HEAD"}
	}
	for i, p := range j.Phases {
		if p.Fix != nil && d.root.Get("if_interrupted") == nil { // each attempt starts from a commit
			j.Phases[i].IfInterrupted = cmp.Or(p.IfInterrupted, Rerun)
		}
	}
	if j.agent.Plan && slices.ContainsFunc(j.Phases, func(p Phase) bool { return p.Fix != nil && p.usesModels() }) {
		d.fail(d.fixes()[0], " cannot change anything under `execution: plan`", "set `execution: act`")
	}
}
