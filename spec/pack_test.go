package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPackJobIsEnclosed(t *testing.T) {
	loaded := files{
		"settings.yaml":            "kind: Settings\ndefaults: {dir: /srv, lock: mine, permissions: {write_roots: [/srv]}}",
		"packs/ops/jobs/sync.yaml": "run: ./sync.sh\nworkspace: current\nkind: Automation\nbudget: small\nlock: db\nafter: first",
		"packs/ops/first.yaml":     "run: ./first.sh\nrequire_acceptance: false\n---\nkind: Budget\nname: small",
	}.load(t)
	equal(t, report(loaded), "")
	pack := filepath.Join(loaded.Dir, "packs", "ops")
	for _, j := range loaded.Jobs {
		equal(t, j.Pack, pack)
		equal(t, j.RequireAcceptance, true)
		equal(t, j.Pin, []string{pack})
		equal(t, j.Dir, filepath.Dir(j.File))
		equal(t, j.Workspace, Workspace{Mode: Isolated, Path: pack})
		equal(t, j.Permissions.WriteRoots, []string{filepath.Join(loaded.Dir, "packs", ".data", "ops")})
	}
	sync := loaded.Job("ops_sync")
	equal(t, []string{sync.After, sync.Lock, sync.Budget.Name, loaded.Job("ops_first").Lock}, []string{"ops_first", "ops_db", "ops_small", "mine"})
}

func TestAPackCannotReachOutside(t *testing.T) {
	const automation, prompt = "kind: Automation\nrun: 'true'\n", "kind: Automation\nprompt: hi\nmodels: [claude/opus]\n"
	for recipe, want := range map[string]string{
		automation + "dir: ..":                             "outside the pack",
		automation + "dir: ../ops-other":                   "outside the pack",
		automation + "dir: '~'":                            "outside the pack",
		automation + "env_file: /etc/environment":          "outside the pack",
		automation + "pin: [a/../../b]":                    "outside the pack",
		automation + "shell: ../sh":                        "outside the pack",
		automation + "requires: {files: [~/x]}":            "outside the pack",
		automation + "requires: {commands: [/bin/x]}":      "outside the pack",
		automation + "trigger: {file: /tmp/go}":            "outside the pack",
		automation + "proof: [{file: /tmp/done}]":          "outside the pack",
		automation + "proof: [{file: '{..,a}/done'}]":      "could leave the workspace",
		automation + "when: [../../mine.sh]":               "outside the pack",
		automation + "permissions: {write_roots: [~/out]}": "outside the pack",
		automation + "permissions: {write_roots: [.]}":     "cannot choose where it writes",
		automation + "workspace: worktree":                 "needs a repository",
		automation + "after: mine":                         `the pack has no job named "mine"`,
		automation + "budget: mine":                        `the pack has no Budget named "mine"`,
		automation + "name: " + strings.Repeat("n", 97):    "not a valid name",
		prompt + "env: {ANTHROPIC_BASE_URL: x}":            "could redirect the Provider",
		"kind: Automation\nfix: {verify: a, fix_hook: b}":  "needs a repository",
	} {
		set := files{"mine.yaml": "run: 'true'\n---\nkind: Budget", "packs/ops/job.yaml": recipe}.load(t)
		mentions(t, report(set), want)
		for _, j := range set.Jobs {
			if invalid := len(j.Problems) > 0; invalid != (j.Pack != "") {
				t.Errorf("%q: %s has the problems %v", recipe, j.Name, j.Problems)
			}
		}
	}
}

func TestAPackBringsOnlyJobsAndBudgets(t *testing.T) {
	own := files{
		"settings.yaml": "kind: Settings\nmax_parallel: 3",
		"ask.yaml":      "kind: Automation\nprompt: hi\nmodels: [claude/opus]",
	}
	want := own.load(t)
	for name, text := range map[string]string{
		"settings.yaml": "kind: Settings\nmax_parallel: 9",
		"kindless.yaml": "channels: {x: {command: cat}}",
		"rules.yaml":    "kind: Policy\nallow: [Bash]",
		"policy.yaml":   "{{{",
		"budget.yaml":   "kind: Budget\ndeny: [Bash]",
		"provider.yaml": "kind: Provider\nname: claude\ntype: command\ncommand: ./x",
		"claude.yaml":   "nme: claude\n{{{",
	} {
		set := files{"settings.yaml": own["settings.yaml"], "ask.yaml": own["ask.yaml"], "Packs/ops/" + name: text}.load(t)
		mentions(t, report(set), "ops/"+name)
		equal(t, set.Settings.MaxParallel, 3)
		equal(t, set.Policy, want.Policy)
		equal(t, set.Providers, want.Providers)
		equal(t, len(set.Job("ask").Problems), 0)
	}
}

func TestOwnNamesWin(t *testing.T) {
	set := files{
		"z.yaml":           "kind: Automation\nname: ops_sync\nrun: mine\nbudget: ops_small\nafter: ops_next\n---\nkind: Budget\nname: ops_small\nmax_actions: 7",
		"packs/ops/a.yaml": "name: sync\nrun: theirs\n---\nkind: Budget\nname: small\n---\nname: next\nrun: x\nafter: sync",
	}.load(t)
	mine := set.Job("ops_sync")
	equal(t, len(mine.Problems), 0)
	equal(t, mine.Phases[0].Run.Script, "mine")
	equal(t, mine.Budget.MaxActions, 7)
	mentions(t, report(set), `"ops_sync" is taken`, `"ops_small" is taken`, `the pack has no job named "sync"`)
}

func TestLinksInPacksAreNotFollowed(t *testing.T) {
	elsewhere := files{"job.yaml": "run: x"}.write(t)
	dir := files{"packs/ops/own.yaml": "run: x"}.write(t)
	must(t, os.Symlink(elsewhere, filepath.Join(dir, "packs", "linked")))
	must(t, os.Symlink(elsewhere, filepath.Join(dir, "packs", "ops", "more")))
	must(t, os.Symlink(filepath.Join(elsewhere, "job.yaml"), filepath.Join(dir, "packs", "ops", "job.yaml")))
	equal(t, roster(loadDir(t, dir, nil)), "ops_own")
}
