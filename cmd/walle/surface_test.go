package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// A facts is a set of lines, each of which a later release must still make true.
// They are worded so that a change which breaks nobody only adds lines.
type facts map[string]bool

func (f facts) add(format string, args ...any) { f[fmt.Sprintf(format, args...)] = true }

// TestSurface holds the code to all that testdata/surface records.
func TestSurface(t *testing.T) {
	t.Parallel()
	code := readSource(t)
	for name, gather := range map[string]func(*testing.T, *source, facts){
		"go": goFacts, "commands": commandFacts, "json": outputFacts, "routes": routeFacts,
		"recipes": recipeFacts, "variables": variableFacts, "metrics": metricFacts, "stored": storedFacts,
	} {
		t.Run(name, func(t *testing.T) {
			now := facts{}
			gather(t, code, now)
			if err := holdTo("../../testdata/surface/"+name+".txt", now, *rewrite); err != nil {
				t.Error(err)
			}
		})
	}
}

func holdTo(path string, now facts, update bool) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := facts{}
	for line := range strings.Lines(string(text)) {
		recorded[strings.TrimSuffix(line, "\n")] = true
	}
	switch gone, added := recorded.beyond(now), now.beyond(recorded); {
	case len(gone) > 0:
		return fmt.Errorf("%s promises these, and they no longer hold:\n%s\nthe new facts are:\n%s", path, strings.Join(gone, "\n"), strings.Join(added, "\n"))
	case update:
		return os.WriteFile(path, []byte(strings.Join(now.beyond(nil), "\n")+"\n"), 0o644)
	case len(added) > 0:
		return fmt.Errorf("%s lacks these:\n%s\nto promise them for good, run: go test ./cmd/walle -run TestSurface -update", path, strings.Join(added, "\n"))
	}
	return nil
}

func (f facts) beyond(other facts) (lines []string) {
	for line := range f {
		if !other[line] {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestSurfaceOnlyGrows(t *testing.T) {
	for name, c := range map[string]struct {
		now          facts
		update       bool
		says, leaves string
	}{
		"same":             {now: facts{"b": true, "c": true}, leaves: "b\nc\n"},
		"new":              {now: facts{"a": true, "b": true, "c": true}, says: "lacks these:\na\n", leaves: "b\nc\n"},
		"new, updated":     {now: facts{"a": true, "b": true, "c": true}, update: true, leaves: "a\nb\nc\n"},
		"removed":          {now: facts{"b": true}, says: "no longer hold:\nc\n", leaves: "b\nc\n"},
		"changed, updated": {now: facts{"b": true, "d": true}, update: true, says: "no longer hold:\nc\n", leaves: "b\nc\n"},
	} {
		path := t.TempDir() + "/facts"
		if err := os.WriteFile(path, []byte("b\nc\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := holdTo(path, c.now, c.update)
		if left, _ := os.ReadFile(path); (err == nil) != (c.says == "") || !strings.Contains(fmt.Sprint(err), c.says) || string(left) != c.leaves {
			t.Errorf("%s: the error is %v, and the file holds %q", name, err, left)
		}
	}
}
