package catalog

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

func TestCommonNeverDependsOnItsCache(t *testing.T) {
	t.Parallel()
	const policy = "kind: Policy\ndefault: escalate\n"
	cases := []struct {
		name   string
		change func(*folder)
	}{
		{"nothing", func(*folder) {}},
		{"a Policy in a new file", func(f *folder) { f.write("sub/new/gate.yml", policy) }},
		{"a Policy in a job's file", func(f *folder) { f.write("alone.yaml", hourly+"---\n"+policy) }},
		{"an edit of the same size", func(f *folder) { f.write("shared.yaml", "kind: Policy\ndeny: [Edit]\n---\nkind: Settings\nx: y") }},
		{"a new secret", func(f *folder) { f.write("alone.yaml", "trigger: {webhook: {secret_env: NEW}}") }},
		{"a deleted Policy", func(f *folder) { must(f.T, os.Remove(filepath.Join(f.dir, "shared.yaml"))) }},
		{"other last valid Settings", func(f *folder) { must(f.T, f.ledger.KeepSettings(spec.Settings{MaxParallel: 3})) }},
		{"a damaged cache", func(f *folder) { must(f.T, os.Truncate(f.ledger.CachePath("common"), 40)) }},
	}
	var folders []*folder
	for range cases {
		f := newFolder(t)
		f.write("shared.yaml", "kind: Policy\ndeny: [Read]\n---\nkind: Settings\nx: y")
		_, err := OpenCommon(f.ledger, f.dir) // which keeps the Policy's place
		must(t, err)
		folders = append(folders, f)
	}
	self, _ := os.Executable()
	for folders[len(cases)-1].ledger.SettingsRevision() == 0 || state.Stamp(self) == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := folders[i]
			f.T = t
			_, err := OpenCommon(f.ledger, f.dir)
			must(t, err)
			cache, err := os.Stat(f.ledger.CachePath("common"))
			must(t, err)
			c.change(f)
			got, err := OpenCommon(f.ledger, f.dir)
			must(t, err)
			set, err := spec.Load(f.dir, f.ledger.LastSettings())
			must(t, err)
			if want := (Common{set.Dir, set.Settings, set.Policy, secrets.Declared(set)}); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if now, _ := os.Stat(f.ledger.CachePath("common")); os.SameFile(cache, now) != (i == 0) {
				t.Error("the cache should be written anew after a change, and only then")
			}
		})
	}
}
