package state

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/state/internal/vfs"
)

func TestRecordFormat(t *testing.T) {
	s := Open(t.TempDir())
	must(t, Draft(s, "a", counter{1, "a < b && c"}))
	must(t, Draft(s, "b", struct{}{}))
	for key, want := range map[string]string{
		"a": `{"version":1,"n":1,"note":"a < b && c"}` + "\n",
		"b": `{"version":1}` + "\n",
	} {
		if got := contentOf(t, s.files.Path(key)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	wantCount(t, s, "b", 0)

	plant(t, s.files.Path("reformatted"), `{"n":7,"later":true,"version":1}`)
	wantCount(t, s, "reformatted", 7)
}

func TestOnlyObjectsWithoutAVersionAreStored(t *testing.T) {
	s := Open(t.TempDir())
	for _, v := range []any{nil, 1, []int{1}, map[string]int{"a": 1, "version": 2}, func() {}} {
		if Draft(s, "a", v) == nil {
			t.Errorf("stored a %T", v)
		}
	}
	wantFiles(t, s.Dir())
	must(t, Draft(s, "a", map[string]map[string]int{"nested": {"version": 2}}))
}

func TestUpdate(t *testing.T) {
	s := Open(t.TempDir())
	var existed []bool
	refusal := errors.New("no")
	for _, step := range []struct{ result, want error }{{Unchanged, nil}, {nil, nil}, {Unchanged, nil}, {refusal, refusal}, {nil, nil}} {
		err := Update(s, "jobs/a", func(c *counter, exists bool) error {
			existed = append(existed, exists)
			c.N++
			return step.result
		})
		if err != step.want { //nolint:errorlint // it must not be wrapped
			t.Errorf("change returned %v, and Update %v", step.result, err)
		}
	}
	wantCount(t, s, "jobs/a", 2)
	if !slices.Equal(existed, []bool{false, false, true, true, true}) {
		t.Errorf("exists was %v", existed)
	}
	must(t, errors.Join(s.Delete("jobs/a"), s.Delete("jobs/a"), s.Delete("no/such/folder")))
	if err := s.Sync("jobs/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Sync of a deleted record: %v", err)
	}
}

func TestCorruptRecordIsSetAside(t *testing.T) {
	for _, content := range []string{
		"", "\x00\x00\x00", "null", "[1]", header + `n": 1`, header + "n\": 1}\x00\x00", `{"n": 1}`,
		`{"version": 0}`, `{"version": null}`, `{"version": "1"}`, `{"version": 1, "n": "one"}`,
	} {
		s := Open(t.TempDir())
		path := s.files.Path("jobs/a")
		plant(t, path, content)
		_, getErr := Get[counter](s, "jobs/a")
		for _, err := range []error{getErr, Update(s, "jobs/a", increment)} {
			if corrupt, ok := errors.AsType[*CorruptError](err); !ok || corrupt.Path != path {
				t.Errorf("%q: %v", content, err)
			}
		}
		kept, err := SetAside(s, "jobs/a", &counter{N: 5})
		must(t, err)
		if again, err := SetAside(s, "jobs/a", &counter{N: 6}); again != "" || err != nil {
			t.Errorf("a readable record was set aside: %q, %v", again, err)
		}
		wantCount(t, s, "jobs/a", 5)
		if copies, _ := s.Quarantined(); !slices.Equal(copies, []string{kept}) || contentOf(t, kept) != content {
			t.Errorf("%q: kept %s, and the copies are %q", content, kept, copies)
		}
	}
}

func TestSetAsideWithoutHardLinks(t *testing.T) {
	s := intercepted(t.TempDir(), func(step vfs.Step) error {
		if step.Op == vfs.Link {
			return errors.ErrUnsupported
		}
		return nil
	})
	plant(t, s.files.Path("a"), "junk")
	kept, err := SetAside[counter](s, "a", nil)
	must(t, err)
	if _, err := Get[counter](s, "a"); !errors.Is(err, fs.ErrNotExist) || contentOf(t, kept) != "junk" {
		t.Errorf("Get: %v; the copy holds %q", err, contentOf(t, kept))
	}
	if again, err := SetAside(s, "a", &counter{}); again != "" || err != nil {
		t.Errorf("a missing record was set aside: %q, %v", again, err)
	}
}

func TestDraftKeepsACorruptRecord(t *testing.T) {
	s := Open(t.TempDir())
	plant(t, s.files.Path("a"), "junk")
	must(t, Draft(s, "a", counter{N: 1}))
	wantCount(t, s, "a", 1)
	if copies, _ := s.Quarantined(); len(copies) != 1 || contentOf(t, copies[0]) != "junk" {
		t.Errorf("the copies are %q", copies)
	}
}

func TestNewerRecordIsLeftAlone(t *testing.T) {
	const content = "{\n  \"version\": 12,\n  \"n\": \"another type\"\n}\n"
	s := Open(t.TempDir())
	plant(t, s.files.Path("a"), content)
	_, getErr := Get[counter](s, "a")
	_, asideErr := SetAside(s, "a", &counter{})
	for i, err := range []error{getErr, asideErr, Update(s, "a", increment), Draft(s, "a", counter{}), s.Delete("a")} {
		if newer, ok := errors.AsType[*NewerError](err); !ok || newer.Version != 12 || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("call %d: %v", i, err)
		}
	}
	if got := contentOf(t, s.files.Path("a")); got != content {
		t.Errorf("the record is now %q", got)
	}
	wantFiles(t, s.Dir(), "a.json", "locks/a.lock")
}

func TestReadErrorIsNotCorruption(t *testing.T) {
	s := Open(t.TempDir())
	must(t, os.Mkdir(s.files.Path("a"), 0o700)) // unreadable even to root
	_, getErr := Get[counter](s, "a")
	_, asideErr := SetAside(s, "a", &counter{})
	for i, err := range []error{getErr, asideErr, Update(s, "a", increment)} {
		if _, corrupt := errors.AsType[*CorruptError](err); err == nil || corrupt || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}
