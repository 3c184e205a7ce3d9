package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

const hourly = "schedule: '@hourly'\nrun: 'true'\n"

// A folder is recipes and their state, and the time of the next tick.
type folder struct {
	*testing.T
	dir      string
	ledger   *ledger.Ledger
	settings *spec.Settings
	now      time.Time
}

func newFolder(t *testing.T) *folder {
	f := &folder{T: t, dir: t.TempDir(), ledger: ledger.Open(t.TempDir(), 0), now: time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)}
	f.write("alone.yaml", hourly)
	f.write("build.yaml", hourly)
	f.write("sub/deploy.yaml", "after: build\nrun: 'true'\n")
	f.write("deploy.sh", "true")
	for _, name := range []string{"alone", "build", "deploy"} {
		f.record(name)
	}
	return f
}

func (f *folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	must(f.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(f.T, os.WriteFile(path, []byte(text), 0o600))
}

func (f *folder) record(name string) {
	type record struct{ Writes int }
	must(f.T, state.Update(f.ledger.Store, ledger.JobsFolder+"/"+name, func(r *record, _ bool) error {
		r.Writes++
		return nil
	}))
}

// tick returns the jobs that woke and those that were loaded. Then alone sleeps
// for an hour, build for good, and deploy until its script changes.
func (f *folder) tick() (woke, loaded string) {
	c, err := Open(f.ledger, f.dir, f.settings, false, f.now)
	must(f.T, err)
	must(f.T, c.Trouble)
	sleeps := map[string]Sleep{"alone": {Until: f.now.Add(time.Hour)}, "deploy": {Watched: Stamp([]string{filepath.Join(f.dir, "deploy.sh")})}}
	for _, name := range c.Woke {
		c.Rest(name, sleeps[name], f.now)
	}
	c.Save(f.now)
	f.settings = &c.Set.Settings
	var names []string
	for _, j := range c.Set.Jobs {
		names = append(names, j.Name)
	}
	return strings.Join(c.Woke, " "), strings.Join(names, " ")
}

func TestWhatWakesAJob(t *testing.T) {
	const all = "alone build deploy"
	cases := []struct {
		name         string
		change       func(*folder)
		woke, loaded string
	}{
		{"nothing", func(f *folder) { f.now = f.now.Add(time.Hour - time.Second) }, "", ""},
		{"its time", func(f *folder) { f.now = f.now.Add(time.Hour) }, "alone", "alone"},
		{"its record", func(f *folder) { f.record("build") }, "build", "build deploy"},
		{"losing its record", func(f *folder) { must(f.T, f.ledger.Store.Delete("jobs/alone")) }, "alone", "alone"},
		{"a record with no recipe", func(f *folder) { f.record("old") }, "old", ""},
		{"a file that it watches", func(f *folder) { f.write("deploy.sh", "false") }, "deploy", "build deploy"},
		{"a job's own output", func(f *folder) { f.write("sub/report.txt", ""); f.write("_draft.yaml", "") }, "", ""},
		{"an edit", func(f *folder) { f.write("alone.yaml", hourly+"lock: a\n") }, all, all},
		{"a new recipe", func(f *folder) { f.write("sub/new/extra.yml", hourly) }, all + " extra", all + " extra"},
		{"a deleted recipe", func(f *folder) { must(f.T, os.Remove(filepath.Join(f.dir, "alone.yaml"))) }, all, "build deploy"},
		{"a clock that went back", func(f *folder) { f.now = f.now.Add(-time.Minute) }, all, all},
		{"a deleted cache", func(f *folder) { must(f.T, os.Remove(f.ledger.CachePath("wake"))) }, all, all},
		{"a damaged cache", func(f *folder) { must(f.T, os.Truncate(f.ledger.CachePath("wake"), 40)) }, all, all},
		{"another host", func(f *folder) { f.ledger.Host += "2" }, all, all},
	}
	var folders []*folder
	for range cases {
		folders = append(folders, newFolder(t))
	}
	// Nothing sleeps until its stamps can be trusted, and that includes walle's own.
	self, _ := os.Executable()
	for state.Stamp(filepath.Join(folders[len(cases)-1].ledger.Store.Dir(), ledger.JobsFolder)) == 0 || state.Stamp(self) == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := folders[i]
			f.T = t
			if woke, _ := f.tick(); woke != all {
				t.Fatalf("the first tick woke only %q", woke)
			}
			c.change(f)
			if woke, loaded := f.tick(); woke != c.woke || loaded != c.loaded {
				t.Errorf("it woke %q and loaded %q, want %q and %q", woke, loaded, c.woke, c.loaded)
			}
		})
	}
}

func TestAJobIsLoadedWithAllThatDecidesIt(t *testing.T) {
	f := newFolder(t)
	f.write("settings.yaml", "kind: Settings\ndefaults: {timeout: 7m}\n")
	f.write("twin.yaml", "name: build\n"+hourly)
	c, err := Open(f.ledger, f.dir, nil, false, f.now)
	must(t, err)
	set, err := c.Load("alone")
	must(t, err)
	if j := set.Job("alone"); j.Timeout != 7*time.Minute || len(set.Problems) == 0 || len(set.Problems) != len(c.Set.Problems) {
		t.Errorf("its timeout is %v, and the problems are %v, want %v", j.Timeout, set.Problems, c.Set.Problems)
	}
}
