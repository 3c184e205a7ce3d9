package spec

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

func (d decoder) trigger(n *node) *Trigger {
	source := d.exactlyOne(n, "file", "page", "webhook")
	if source == nil {
		return nil
	}
	switch source.Key {
	case "file":
		return &Trigger{File: d.watch(source, d.path(short(source, "path")))}
	case "page":
		page := d.watch(source, d.url(short(source, "url"), "http", "https"))
		page.Every = cmp.Or(d.duration(source.Get("every")), 5*time.Minute)
		return &Trigger{Page: page}
	}
	if on, isBool := source.Bool(); isBool && !on {
		d.fail(source, " cannot be false", "remove the trigger, or stop the job with `enabled: false`")
	}
	return &Trigger{Webhook: &Webhook{SecretEnv: source.Get("secret_env").Text()}}
}

func (d decoder) watch(n *node, target string) *Watch {
	w := &Watch{
		Target:   target,
		Changed:  n.Get("changed").True(),
		Contains: d.text(n.Get("contains")),
		Regex:    d.text(n.Get("regex")),
		MaxBytes: number[int64](n.Get("max_bytes"), 1<<20),
	}
	predicates := []string{"exists", "contains", "regex"}
	if w.Changed {
		predicates = append(predicates, "changed")
	}
	d.oneOf(n, predicates...)
	if _, err := regexp.Compile(w.Regex); err != nil {
		d.reject(n.Get("regex"), err, "use RE2 syntax, in single quotes; for plain text, use `contains`")
	}
	return w
}

// workspace leaves Mode empty if it is not given, and a worktree's Path when it is the job's dir.
func (d decoder) workspace(n *node) Workspace {
	mode := short(n, "mode")
	w := Workspace{Mode: WorkspaceMode(strings.ToLower(mode.Text()))}
	switch w.Mode {
	case "", Current, Isolated:
		d.onlyWith(n, "`mode: worktree`", "path", "ref")
	case Worktree:
		w.Path, w.Ref = d.path(n.Get("path")), cmp.Or(d.text(n.Get("ref")), "HEAD")
		if strings.HasPrefix(w.Ref, "-") {
			d.fail(n.Get("ref"), ` cannot start with "-"`, "name a branch, a tag or a commit")
		}
	default:
		d.fail(mode, " is not a workspace mode", "use current, isolated or worktree")
	}
	return w
}
