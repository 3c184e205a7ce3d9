package spec

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// files maps relative paths to contents.
type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func (f files) load(t testing.TB) *Set {
	t.Helper()
	return loadDir(t, f.write(t), nil)
}

func loadDir(t testing.TB, dir string, fallback *Settings) *Set {
	t.Helper()
	set, err := Load(dir, fallback)
	must(t, err)
	return set
}

// validJob returns the job named "job" of a folder that has no problems.
func validJob(t *testing.T, f files) *Job {
	t.Helper()
	set := f.load(t)
	if len(set.Problems) > 0 {
		t.Fatalf("unexpected problems:\n%s", report(set))
	}
	job := set.Job("job")
	roundTrip(t, job)
	return job
}

func roundTrip[T any](t testing.TB, value *T) {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	back := new(T)
	must(t, json.Unmarshal(data, back))
	equal(t, back, value)
}

// report lists the problems, with paths relative to the folder.
func report(set *Set) string {
	var lines []string
	for _, p := range set.Problems {
		lines = append(lines, p.Error()+"\n  hint: "+p.Hint)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), set.Dir+"/", "")
}

// roster lists the jobs, with "!" after each invalid one.
func roster(set *Set) string {
	var names []string
	for _, j := range set.Jobs {
		names = append(names, j.Name+strings.Repeat("!", min(1, len(j.Problems))))
	}
	return strings.Join(names, " ")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
