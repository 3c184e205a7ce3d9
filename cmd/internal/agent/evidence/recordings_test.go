package evidence

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func recordings(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	return paths
}

func TestRecordings(t *testing.T) {
	for _, path := range recordings(t) {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".txtar"), func(t *testing.T) {
			if *record {
				t.Parallel()
				load(t, path).rerecord(t)
				return
			}
			r := load(t, path)
			c := r.check()
			r.compare(t, c)
			if c.Output = strings.ReplaceAll(c.Output, "\n", "\x1b[0m\r\n"); !t.Failed() {
				r.compare(t, c)
			}
		})
	}
}

func (r recording) compare(t *testing.T, c Check) {
	f, concrete := Extract(c)
	t.Logf("%s %s %v %v\n%s", f.Tool, f.Category, f.Tests, f.Places, f.Error)
	if concrete != (r.Category != "") || concrete && f.Category != r.Category {
		t.Errorf("category is %s (concrete: %v), want %q", f.Category, concrete, r.Category)
	}
	if !slices.Equal(f.Tests, r.Tests) {
		t.Errorf("tests are %q, want %q", f.Tests, r.Tests)
	}
	for _, want := range r.Places {
		if !slices.ContainsFunc(f.Places, func(p Place) bool { return p.String() == want }) {
			t.Errorf("places %v lack %s", f.Places, want)
		}
	}
	for _, p := range f.Places {
		if !slices.Contains(c.Files, p.File) {
			t.Errorf("place %s is not in the project", p)
		}
	}
	if concrete && (f.Error == "" || len(f.Lines) == 0) {
		t.Errorf("no error text in %+v", f)
	}
}
