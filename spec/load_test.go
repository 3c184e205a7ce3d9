package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOneBadDocumentStopsNoOther(t *testing.T) {
	set := files{
		"many.yaml": `name: a
run: x
---
name: "b" # the second
schedule: */5 * * * *
after: a
---
# nothing here
---
---
name: c
run: 'never closed
--- {name: d, run: x}
---
kind: Budget
name: [
`,
		"empty.yaml": "",
	}.load(t)
	equal(t, roster(set), "a b! c! d")
	equal(t, set.Job("b").After, "a")
	equal(t, set.Job("absent"), (*Job)(nil))
	mentions(t, report(set), "many.yaml:5:", "many.yaml:12:", "many.yaml:16:")
	equal(t, set.Sources[2], Source{Path: set.Dir + "/many.yaml", Jobs: []string{"a", "b", "c", "d"}, Shared: true})
}

func bomb() string {
	text := "run: x\nx-0: &a0 [x, x]\n"
	for i := range 40 {
		text += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestRefusedFiles(t *testing.T) {
	dir := files{
		"big.yaml":  "run: x\n" + strings.Repeat("#", 1<<20),
		"bomb.yaml": bomb(),
		"self.yaml": "run: &a [*a]",
		"wide.yaml": "x-a: &a " + strings.Repeat("x", 1<<19) + "\nrun: [" + strings.Repeat("*a, ", 1000) + "]",
		"good.yaml": "run: x",
	}.write(t)
	must(t, syscall.Mkfifo(dir+"/fifo.yaml", 0o600))
	must(t, os.Symlink("absent", dir+"/dangling.yaml"))
	must(t, os.Symlink("loop.yaml", dir+"/loop.yaml"))
	set := loadDir(t, dir, nil)
	equal(t, roster(set), "big! bomb! dangling! fifo! good loop! self! wide!")
	mentions(t, report(set), "big.yaml:1: cannot read the file: it is larger than 1 MiB", "aliases", "not a regular file", "link to nothing")
}

func TestGuessedNameYields(t *testing.T) {
	for _, broken := range []string{"run: [", "name: job\nrun: [", "name: Job\nrun: x", "naem: other\nrun: x", "kind: Provider", bomb()} {
		for _, folder := range []string{"a", "z"} {
			set := files{folder + "/job.yaml": broken, "m/job.yaml": "run: x"}.load(t)
			equal(t, roster(set), "job")
			equal(t, len(set.Problems), 1)
		}
	}
}

func TestDuplicateNames(t *testing.T) {
	set := files{"a.yaml": "name: job\nrun: x", "b/job.yml": "\nrun: y", "c.yaml": "run: x\nafter: job"}.load(t)
	equal(t, roster(set), "c job!")
	mentions(t, report(set), `job "job" is defined twice: at a.yaml:1 and at b/job.yml:2`)
	equal(t, set.Job("job").Problems, set.Problems)
	equal(t, set.Sources[1].Jobs, set.Sources[3].Jobs)
}

func TestAfter(t *testing.T) {
	after := func(name string) string { return "run: x\nafter: " + name }
	set := files{
		"a.yaml": after("b"), "b.yaml": after("c"), "c.yaml": after("b"),
		"self.yaml": after("self"), "typo.yaml": after("frist"), "first.yaml": "run: x", "next.yaml": after("first"),
	}.load(t)
	equal(t, roster(set), "a b! c! first next self! typo!")
	mentions(t, report(set), "c.yaml:2:", "b (b.yaml:1) after c (c.yaml:1) after b", `did you mean "first"?`)
}

func TestFileNameWithNothingToKeep(t *testing.T) {
	set := files{"备份.yaml": "run: x\n---\nname: b\nrun: x\n---\nkind: Settings"}.load(t)
	equal(t, roster(set), "b unnamed!")
	equal(t, len(set.Problems), 1)
}

func TestWalk(t *testing.T) {
	root := files{
		"recipes/a.YML": "run: x", "recipes/real/b.yaml": "run: x", "recipes/odd.yaml/c.yaml": "run: x",
		"recipes/.hidden.yaml": "[", "recipes/_off/x.yaml": "[", "recipes/notes.txt": "[",
		"outside/d.yaml": "run: x", "file.yaml": "run: x",
	}.write(t)
	for link, target := range map[string]string{
		"recipes/alias": "real", "recipes/out": "../outside", "recipes/e.yaml": "../file.yaml",
		"recipes/real/up": "../..", "outside/back": "../recipes", "outside/self": ".", "entry": "recipes",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	set := loadDir(t, root+"/entry", nil)
	equal(t, roster(set), "a b c d e")
	var paths []string
	for _, s := range set.Sources {
		paths = append(paths, fmt.Sprint(strings.TrimPrefix(s.Path, set.Dir), " ", s.Dir))
	}
	equal(t, paths, []string{
		" true", "/a.YML false", "/e.yaml false", "/odd.yaml true", "/odd.yaml/c.yaml false",
		"/real true", "/real/b.yaml false", "/out true", "/out/d.yaml false",
	})
}

func TestUnreadableSubfolder(t *testing.T) {
	dir := files{"job.yaml": "run: x"}.write(t)
	// No user, not even root, can open a path this long.
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	deep := strings.Repeat(strings.Repeat("d", 250)+"/", 17)
	must(t, root.MkdirAll(deep, 0o700))

	last := Settings{File: filepath.Join(dir, deep, "s.yaml"), MaxParallel: 1}
	for fallback, want := range map[*Settings]int{nil: 16, &last: 1} {
		set := loadDir(t, dir, fallback)
		equal(t, roster(set), "job")
		equal(t, set.Settings.MaxParallel, want)
		mentions(t, report(set), "cannot read the folder")
	}
}

func TestUnreadableFolder(t *testing.T) {
	dir := files{"file": ""}.write(t)
	must(t, syscall.Mkfifo(dir+"/fifo", 0o600))
	for name, want := range map[string]error{"absent": fs.ErrNotExist, "file": syscall.ENOTDIR, "fifo": syscall.ENOTDIR} {
		if _, err := Load(filepath.Join(dir, name), nil); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestLoadFiles(t *testing.T) {
	dir := files{"a.yaml": "run: x", "b.yaml": "[", "s.yaml": "kind: Settings\ndefaults: {lock: all}"}.write(t)
	set, err := LoadFiles(dir, []string{"a.yaml", dir + "/a.yaml", dir + "/s.yaml", "deleted.yaml"}, nil)
	must(t, err)
	equal(t, set.Jobs, []*Job{loadDir(t, dir, nil).Job("a")})
	equal(t, set.Sources, []Source{{Path: dir + "/a.yaml", Jobs: []string{"a"}}, {Path: dir + "/s.yaml", Shared: true}})
	equal(t, report(set), "")
}

func BenchmarkLoad10000(b *testing.B) {
	many := make(files)
	for i := range 10000 {
		many[fmt.Sprintf("job-%d.yaml", i)] = fmt.Sprintf("schedule: %d 3 * * *\nrun: ./job.sh %d\n", i%60, i)
	}
	dir := many.write(b)
	b.ReportAllocs()
	for b.Loop() {
		equal(b, len(loadDir(b, dir, nil).Jobs), len(many))
	}
}
