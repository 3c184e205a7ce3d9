package inspect

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), mode))
}

// folder makes a folder of scripts and data, and moves there.
func folder(t *testing.T) string {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	for _, script := range []string{"a.sh", "b.sh", "my job.sh", "sub/c.sh", "home/h.sh"} {
		write(t, script, "#!/bin/sh\n", 0o700)
	}
	for _, text := range []string{"job.py", "data.txt", "env"} {
		write(t, text, "A=1\n", 0o600)
	}
	write(t, "compiled", "\x7fELF\x00", 0o700)
	must(t, syscall.Mkfifo("pipe", 0o700))
	return dir
}

func running(dir, script string) *spec.Job {
	return &spec.Job{
		Name: "sync", File: filepath.Join(dir, "sync.yaml"), Dir: dir, Env: map[string]string{"SUB": "sub"},
		Phases: []spec.Phase{{Run: spec.Command{Script: script}}}, Workspace: spec.Workspace{Mode: spec.Current},
	}
}

func frozen(j *spec.Job) string {
	var names []string
	for _, f := range Frozen(j) {
		names = append(names, strings.TrimPrefix(f.Path, j.Dir+"/"))
	}
	return strings.Join(names, ",")
}

func TestWhichScriptsACommandRuns(t *testing.T) {
	dir := folder(t)
	for _, c := range []struct{ command, want string }{
		{`./a.sh data.txt`, "a.sh"},
		{dir + `/a.sh`, "a.sh"},
		{`a.sh`, ""},
		{`cat data.txt > job.py`, ""},
		{`./compiled`, ""},
		{`./missing.sh; ./pipe; ./sub`, ""},
		{`python3.12 -u job.py data.txt`, "job.py"},
		{`. ./env && X=1 ./a.sh | ./b.sh`, "a.sh,b.sh,env"},
		{`if ./a.sh; then echo "$(./b.sh)"; fi`, "a.sh,b.sh"},
		{`bash -ec './a.sh; sh b.sh'`, "a.sh,b.sh"},
		{`cd sub && ./c.sh`, "sub/c.sh"},
		{`(cd sub && ./c.sh); ./a.sh`, "a.sh,sub/c.sh"},
		{`cd "$(dirname x)" && ./a.sh`, ""},
		{`timeout 5 nice -n 3 ./a.sh`, "a.sh"},
		{`flock data.txt env X=1 python3 job.py`, "job.py"},
		{`"./my job.sh"; ./my\ job.sh; './my job.sh'`, "my job.sh"},
		{`~/h.sh`, "home/h.sh"},
		{`"$HOME/h.sh"; ./${SUB}/c.sh; $WALLE_RECIPE_DIR/a.sh; $PWD/b.sh`, "a.sh,b.sh,home/h.sh,sub/c.sh"},
		{`./$UNKNOWN/a.sh`, ""},
		{`./a.sh (in another shell`, "a.sh"},
	} {
		if got := frozen(running(dir, c.command)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.command, got, c.want)
		}
	}
}

func TestEveryCommandOfAJobCounts(t *testing.T) {
	dir := folder(t)
	j := running(dir, "./a.sh")
	j.When, j.Requires.Check = spec.Command{Argv: []string{"./my job.sh"}}, spec.Command{Script: "./b.sh"}
	j.Phases[0].When, j.Phases[0].Proof = spec.Command{Script: "~/h.sh"}, []spec.Proof{{Command: spec.Command{Script: "sub/c.sh"}}}
	j.Pin = []string{filepath.Join(dir, "compiled")}
	if got, want := frozen(j), "a.sh,b.sh,compiled,home/h.sh,my job.sh,sub/c.sh"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	j.Workspace.Mode = spec.Isolated
	if got, want := frozen(j), "b.sh,compiled,home/h.sh,my job.sh"; got != want {
		t.Errorf("in a workspace of its own, got %q, want %q", got, want)
	}
}

func TestAPinnedFolderCoversNamesAndContents(t *testing.T) {
	dir := folder(t)
	j := running(dir, "true")
	j.Pin = []string{filepath.Join(dir, "sub")}
	seen := map[string]bool{}
	for i, change := range []func(){
		func() {},
		func() { write(t, "sub/c.sh", "edited", 0o700) },
		func() { must(t, os.Rename("sub/c.sh", "sub/d.sh")) },
		func() { write(t, "sub/deep/e", "", 0o600) },
		func() { must(t, os.RemoveAll("sub")) },
	} {
		change()
		digest := Frozen(j)[0].Digest
		if seen[digest] {
			t.Errorf("change %d went unnoticed", i)
		}
		seen[digest] = true
	}
}

func TestWhatMayFixAJob(t *testing.T) {
	dir := folder(t)
	j := running(dir, "./a.sh job.py data.txt")
	j.EnvFile, j.Requires.Files = filepath.Join(dir, "env"), []string{filepath.Join(dir, "token")}
	for _, c := range []struct {
		name             string
		change           func()
		source, required bool
	}{
		{"the script", func() { write(t, "a.sh", "true", 0o700) }, true, false},
		{"its mode", func() { must(t, os.Chmod("a.sh", 0o600)) }, true, false},
		{"only its time", func() { must(t, os.Chtimes("a.sh", time.Time{}, time.Unix(1, 0))) }, false, false},
		{"the second word", func() { write(t, "job.py", "pass", 0o600) }, true, false},
		{"the third", func() { write(t, "data.txt", "more", 0o600) }, false, false},
		{"the env file", func() { write(t, "env", "A=2", 0o600) }, true, false},
		{"the recipe", func() { j.Timeout = time.Hour }, true, false},
		{"a comment above it", func() { j.Line++ }, false, false},
		{"a required file", func() { write(t, "token", "fresh", 0o600) }, false, true},
	} {
		was := Fingerprint(j)
		c.change()
		if now := Fingerprint(j); (now.Source != was.Source) != c.source || (now.Required != was.Required) != c.required {
			t.Errorf("changing %s took %+v to %+v", c.name, was, now)
		}
	}
}

func TestMissing(t *testing.T) {
	dir, now := folder(t), time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)
	j := running(dir, "true")
	j.EnvFile, j.Env["PATH"] = filepath.Join(dir, "env"), filepath.Join(dir, "sub")
	j.Requires = spec.Requires{Commands: []string{"c.sh"}, Env: []string{"A"}, Files: []string{j.EnvFile}, Expires: now.Add(time.Second)}
	if got := Missing(j, now); got != "" {
		t.Errorf("with everything in place: %s", got)
	}
	must(t, os.Remove("env"))
	must(t, os.Remove("sub/c.sh"))
	t.Setenv("A", "")
	got := Missing(j, j.Requires.Expires)
	for _, want := range []string{"env_file " + j.EnvFile, "c.sh", j.Env["PATH"], "variable A", "the file " + j.EnvFile, "expired at 2027-01-04T00:00:01Z"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
