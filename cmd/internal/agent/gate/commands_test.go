package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/internal/toolrule"
)

// The commands in these tests are text to be judged. Nothing here runs one.

const project = "/no/such/project"

func bash(command string) hook.Call { return hook.Call{Tool: "Bash", Input: command, Dir: project} }

// A row is labelled approve, escalate, or with what escalates it: parse, or an entry's id.
type row struct{ label, command string }

func rows(t testing.TB) (all []row) {
	t.Helper()
	t.Setenv("HOME", "/no/such/home")
	tables, _ := filepath.Glob("testdata/*.tsv")
	for _, table := range tables {
		text, err := os.ReadFile(table)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if label, command, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); ok {
				all = append(all, row{label, strings.ReplaceAll(command, "⏎", "\n")})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("testdata has no rows")
	}
	return all
}

func TestLabelledCommands(t *testing.T) {
	for _, r := range rows(t) {
		d := Decide(Policy{}, bash(r.command), nil, nil)
		if !slices.Contains([]string{string(d.Decision), string(d.Stage), d.Rule}, r.label) {
			t.Errorf("%q: want %s, got %+v", r.command, r.label, d)
		}
	}
}

func TestEachEntryStopsItsExampleUntilItIsRemoved(t *testing.T) {
	var ids []string
	for _, e := range Blocklist() {
		ids = append(ids, e.ID)
		if d := Decide(Policy{}, bash(e.Example), nil, nil); d.Decision != Escalate || d.Rule != e.ID {
			t.Errorf("%s: %+v", e.ID, d)
		}
		if d := Decide(Policy{Unblock: []string{e.ID}}, bash(e.Example), nil, nil); d.Rule == e.ID {
			t.Errorf("%s, removed: %+v", e.ID, d)
		}
		if d := Decide(Policy{Unblock: toolrule.BlocklistIDs()}, bash(e.Example), nil, nil); d.Decision != Approve {
			t.Errorf("%s, with all removed: %+v", e.ID, d)
		}
	}
	if want := toolrule.BlocklistIDs(); !slices.Equal(slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the entries are %v, and spec knows %v", ids, want)
	}
}
