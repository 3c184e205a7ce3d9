package place

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/walle/walle/spec"
)

// everyPath uses each key whose value loading resolves.
var everyPath = map[string]string{
	"jobs.yaml": `
kind: Provider
name: own
type: command
command: [./agent, -q]
---
kind: Policy
verifier: {command: [~/verify]}
rescue: {models: [own/small]}
---
kind: Automation
name: all
trigger: {file: ~/flag}
shell: ./sh -e
env_file: ~/env
pin: [lib]
when: [~/ready]
requires: {commands: [./tool], files: [~/key], check: [~/check]}
workspace: {mode: worktree, path: ~/project}
permissions: {write_roots: [~/out, out]}
models: [own/large]
phases:
  - {run: [~/run, x], when: [~/ready], proof: [{file: ~/made}, {command: [~/prove]}]}
  - {prompt: Work.}
---
kind: Automation
name: mend
dir: ~/project
fix: {verify: [~/check], fix_hook: [~/hook], setup: [~/setup]}
---
{name: broken, run: x, timout: 5m}
`,
	"packs/tools/job.yaml": `{run: ./x.sh}`,
}

func loadedAt(t *testing.T, home, recipes string, files map[string]string) string {
	t.Setenv("HOME", home)
	for name, text := range files {
		path := filepath.Join(recipes, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set, err := spec.Load(recipes, nil)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, j := range set.Jobs {
		if len(j.Problems) > 0 && j.Name != "broken" {
			t.Fatal(j.Problems)
		}
		before, _ := json.Marshal(j)
		text, _ := json.Marshal(Removed(j))
		if after, _ := json.Marshal(j); string(after) != string(before) {
			t.Errorf("%s was changed to %s", before, after)
		}
		all = append(all, string(text))
	}
	return strings.Join(all, "\n")
}

func TestAJobIsTheSameWhereverTheFoldersAre(t *testing.T) {
	home := t.TempDir()
	a, b := loadedAt(t, home, filepath.Join(home, "recipes"), everyPath), loadedAt(t, t.TempDir(), t.TempDir(), everyPath)
	if a != b {
		t.Errorf("one host has\n%s\nand the other\n%s", a, b)
	}
}

func TestWhatARecipeSpellsOutIsKept(t *testing.T) {
	for _, recipe := range []string{"run: rm -r /home/a/tmp", "run: /home/a/x", "run: [rm, /home/a]", "{run: cat, stdin: /home/a}", "{run: x, env: {A: /home/a}}", "{run: x, dir: /home/ab}"} {
		on := func(home, recipe string) string {
			return loadedAt(t, home, t.TempDir(), map[string]string{"job.yaml": recipe})
		}
		if on("/home/a", recipe) != on("/home/b", recipe) {
			t.Errorf("%s differs between hosts", recipe)
		}
		if on("/home/a", recipe) == on("/home/b", strings.ReplaceAll(recipe, "/home/a", "/home/b")) {
			t.Errorf("an edit of %s goes unnoticed", recipe)
		}
	}
}
