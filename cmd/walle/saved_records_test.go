package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

// recordTypes gives the type of each file of JSON that walle keeps, by its path in a state folder.
func recordTypes() map[string]string {
	return map[string]string{
		"accepted/*.json":          "authority.Acceptance",
		"activity/*.json":          "ledger.Journal",
		"audit/gate.log":           "warden.Entry",
		"dead/*.json":              "outbox.Alert",
		"delegations.json":         "ledger.delegations",
		"events/*/*.json":          "ledger.payload",
		"fleet-seen.json":          "ledger.sightings",
		"fleet.json":               "ledger.Membership",
		"gate/learned.json":        "warden.learned",
		"hosts/*.json":             "ledger.Host",
		"inbox/*.json":             "inbox.Item",
		"installed.json":           "install.Record", // in ~/.walle
		"jobs/*.json":              "job.Record",
		"last-tick.json":           "ledger.Tick",
		"last-valid-settings.json": "spec.Settings",
		"launches/*.json":          "codexhealth.Memory",
		"live/*.json":              "live.record",
		"memory/*.json":            "memory.Claim",
		"move.json":                "ledger.Move",
		"outbox/*.json":            "outbox.Alert",
		"packs/*.pin.json":         "pack.Pin", // in the recipe folder
		"pools/*.json":             "budget.Pool",
		"rescue/misses/*.json":     "learned.Rescue",
		"rescue/parsers/*.json":    "learned.Parser",
		"rescue/ripe.json":         "struct{}",
		"rescue/signals/*.json":    "learned.Signal",
		"rescue/telemetry.json":    "rescue.telemetry",
		"rescue/warnings/*.json":   "learned.Warning",
		"routes/*.json":            "route.Circuits",
		"runs/*/*/checkpoint.json": "ledger.Checkpoint",
		"runs/*/*/event.json":      "keeper.eventFile",
		"runs/*/*/late.json":       "run.Run",
		"runs/*/*/review.json":     "run.Review",
		"runs/*/*/run.json":        "run.Run",
		"runs/*/*/start.json":      "ledger.Start",
		"spawns/*.json":            "ledger.Spawn",
		"system.json":              "ledger.System",
		"trusted-keys.json":        "pack.Keyring",
		"unpublished/*.json":       "ledger.Kept",
		"update-journal.json":      "update.Journal",
		"update-status.json":       "update.Status",
		"verifications/*.json":     "fix.verification",
		"web/logins.json":          "web.passes",
		"web/server.json":          "web.advert",
		"witness/*":                "keeper.testimony",
	}
}

func storedFacts(t *testing.T, s *source, f facts) {
	for pattern, name := range recordTypes() {
		f.shape(pattern, s.typeNamed(t, name))
	}
}

func (s *source) typeNamed(t *testing.T, name string) types.Type {
	if name == "struct{}" {
		return types.NewStruct(nil, nil)
	}
	in, bare, _ := strings.Cut(name, ".")
	for _, p := range s.packages {
		if o := p.Scope().Lookup(bare); p.Name() == in && o != nil {
			return o.Type()
		}
	}
	t.Fatalf("there is no type %s; give recordTypes its new name", name)
	return nil
}

// writtenTypes returns the types that the code hands to the store, through any number of generic helpers.
func (s *source) writtenTypes(t *testing.T) map[string]bool {
	written, writers := map[string]bool{}, map[types.Object]bool{}
	for _, name := range []string{"Update", "Publish", "Draft", "SetAside"} {
		writers[s.lookUp(t, "state", name)] = true
	}
	for known := 0; known < len(writers); {
		known = len(writers)
		for owner, body := range s.bodies {
			f, isFunc := owner.(*types.Func)
			if !isFunc {
				continue
			}
			for n := range ast.Preorder(body) {
				name, _ := n.(*ast.Ident)
				if use, generic := s.Instances[name]; !generic || !writers[s.used(n)] {
					continue
				} else if _, open := use.TypeArgs.At(0).(*types.TypeParam); open {
					writers[genericOf(f)] = true
				} else {
					written[typeName(use.TypeArgs.At(0))] = true
				}
			}
		}
	}
	return written
}

// genericOf returns the function, or for a method its type, that has the type parameter.
func genericOf(f *types.Func) types.Object {
	if f.Signature().Recv() == nil {
		return f
	}
	receiver := f.Signature().Recv().Type()
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	return receiver.(*types.Named).Obj()
}

// TestSavedRecords checks that every kind of record has a sample, and that each sample
// comes through its type with nothing lost.
func TestSavedRecords(t *testing.T) {
	t.Parallel()
	code, kinds, sampled := readSource(t), recordTypes(), map[string]bool{}
	for name := range code.writtenTypes(t) {
		if !slices.Contains(slices.Collect(maps.Values(kinds)), name) {
			t.Errorf("the code stores a %s: add it to recordTypes, and a step that writes one to %s/save.txtar", name, savedDir)
		}
	}
	for _, file := range savedFiles(t) {
		pattern := patternOf(file, kinds)
		if sampled[pattern] = true; pattern != "" {
			if err := comesThrough(file, mirror(code.typeNamed(t, kinds[pattern]))); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		} else if text, _ := os.ReadFile(file); bytes.HasPrefix(text, []byte(`{"version":`)) && !strings.Contains(file, "/quarantine/") {
			t.Errorf("%s is a record, and recordTypes has no type for it", file)
		}
	}
	for pattern := range kinds {
		if !sampled[pattern] {
			t.Errorf("no saved state has a %s: add a step that writes one to %s/save.txtar", pattern, savedDir)
		}
	}
}

func savedFiles(t *testing.T) (files []string) {
	err := filepath.WalkDir(savedDir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func patternOf(file string, kinds map[string]string) string {
	for _, root := range []string{"/state/", "/etcd/", "/recipes/", "/.walle/"} {
		_, key, _ := strings.Cut(strings.TrimPrefix(file, savedDir), root)
		for pattern := range kinds {
			if ok, _ := path.Match(pattern, key); ok {
				return pattern
			}
		}
	}
	return ""
}

// mirror makes at run time a type that JSON treats as it does t. Many records'
// own types are not exported, so no test outside their packages can name them.
func mirror(t types.Type) reflect.Type {
	kind, _ := kindOf(t)
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return reflect.PointerTo(mirror(pointer.Elem()))
	} else if like := map[string]any{
		"time": time.Time{}, "nanoseconds": time.Duration(0), "schedule": spec.Schedule{}, "anything": json.RawMessage{},
		"base64": []byte{}, "string": "", "boolean": false, "integer": int64(0), "number": 0.0,
	}[kind]; like != nil {
		return reflect.TypeOf(like)
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		var fields []reflect.StructField
		for i, m := range members(under) {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: mirror(m.Type), Tag: reflect.StructTag(fmt.Sprintf("json:%q", m.name+","+m.options))})
		}
		return reflect.StructOf(fields)
	case *types.Map:
		return reflect.MapOf(mirror(under.Key()), mirror(under.Elem()))
	}
	return reflect.SliceOf(mirror(t.Underlying().(interface{ Elem() types.Type }).Elem()))
}

// comesThrough decodes each value in a file, and encodes it again.
func comesThrough(file string, t reflect.Type) error {
	text, err := os.ReadFile(file)
	for in := json.NewDecoder(bytes.NewReader(text)); err == nil && in.More(); {
		var stored, again json.RawMessage
		var before, after map[string]any
		record := reflect.New(t).Interface()
		if err = errors.Join(in.Decode(&stored), json.Unmarshal(stored, record), json.Unmarshal(stored, &before)); err != nil {
			return err
		}
		again, err = json.Marshal(record)
		delete(before, "version") // the store's own
		err = errors.Join(err, json.Unmarshal(again, &after), lost("", before, after))
	}
	return err
}

// lost allows for fields that a later release has added.
func lost(at string, before, after any) (err error) {
	switch before := before.(type) {
	case map[string]any:
		for key, value := range before {
			kept, _ := child(after, key)
			err = errors.Join(err, lost(at+"."+key, value, kept))
		}
	case []any:
		for i, value := range before {
			kept, _ := child(after, fmt.Sprint(i))
			err = errors.Join(err, lost(fmt.Sprintf("%s[%d]", at, i), value, kept))
		}
	default:
		if before != after {
			return fmt.Errorf("%s was %v, and is now %v", at, before, after)
		}
	}
	return err
}
