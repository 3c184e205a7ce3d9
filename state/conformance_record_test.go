package state

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestRecordFormat(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		must(t, errors.Join(Draft(s, "a", counter{1, "a < b && c"}), Draft(s, "b", struct{}{})))
		wantBytes(t, s, "a", `{"version":1,"n":1,"note":"a < b && c"}`+"\n")
		wantBytes(t, s, "b", `{"version":1}`+"\n")
		wantCount(t, s, "b", 0)
		putBytes(t, s, "reformatted", `{"n":7,"later":true,"version":1}`)
		wantCount(t, s, "reformatted", 7)
	})
}

func TestOnlyObjectsWithoutAVersionAreStored(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		for _, v := range []any{nil, 1, []int{1}, map[string]int{"a": 1, "version": 2}, func() {}} {
			if Draft(s, "a", v) == nil {
				t.Errorf("stored a %T", v)
			}
		}
		wantList(t, s, "", "")
		must(t, Draft(s, "a", map[string]map[string]int{"nested": {"version": 2}}))
	})
}

func TestUpdate(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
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
		wantGone(t, s, "jobs/a")
	})
}

func TestDrafts(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		must(t, errors.Join(Draft(s, "runs/a/1/run", counter{N: 1}), Draft(s, "runs/a/1/run", counter{N: 2}), s.Sync("runs/a/1/run")))
		wantCount(t, s, "runs/a/1/run", 2)
		if err := s.Sync("runs/a/1/run", "runs/a/2/run"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Sync of a missing record: %v", err)
		}
	})
}

func TestLargeRecord(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		want := counter{2, strings.Repeat("a line of output ", 200_000)} // twice what etcd takes in a request
		must(t, Draft(s, "jobs/a", counter{1, want.Note}))
		create(t, s, "jobs/a")
		if got, err := Get[counter](s, "jobs/a"); got != want || err != nil {
			t.Errorf("got %d with %d bytes, %v", got.N, len(got.Note), err)
		}
	})
}

func TestCorruptRecordIsSetAside(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		for i, content := range []string{
			"", "\x00\x00\x00", "null", "[1]", header + `n": 1`, header + "n\": 1}\x00\x00", `{"n": 1}`, "\x1f\x8b",
			`{"version": 0}`, `{"version": null}`, `{"version": "1"}`, `{"version": 1, "n": "one"}`,
		} {
			putBytes(t, s, "jobs/a", content)
			_, getErr := Get[counter](s, "jobs/a")
			for _, err := range []error{getErr, Update(s, "jobs/a", increment)} {
				if corrupt, ok := errors.AsType[*CorruptError](err); !ok || corrupt.Path != s.backend("jobs/a").Path("jobs/a") {
					t.Errorf("%q: %v", content, err)
				}
			}
			kept, err := SetAside(s, "jobs/a", &counter{N: 5})
			must(t, err)
			if again, err := SetAside(s, "jobs/a", &counter{N: 6}); again != "" || err != nil {
				t.Errorf("a readable record was set aside: %q, %v", again, err)
			}
			wantCount(t, s, "jobs/a", 5)
			if copies, _ := s.Quarantined(); len(copies) != i+1 || !slices.Contains(copies, kept) || contentOf(t, kept) != content {
				t.Errorf("%q: kept %s, and the copies are %q", content, kept, copies)
			}
		}
		putBytes(t, s, "jobs/a", "junk")
		_, err := SetAside[counter](s, "jobs/a", nil)
		must(t, err)
		wantGone(t, s, "jobs/a")
	})
}

func TestDraftKeepsACorruptRecord(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		putBytes(t, s, "a", "junk")
		must(t, Draft(s, "a", counter{N: 1}))
		wantCount(t, s, "a", 1)
		if copies, _ := s.Quarantined(); len(copies) != 1 || contentOf(t, copies[0]) != "junk" {
			t.Errorf("the copies are %q", copies)
		}
	})
}

func TestNewerRecordIsLeftAlone(t *testing.T) {
	const content = "{\n  \"version\": 12,\n  \"n\": \"another type\"\n}\n"
	onBoth(t, func(t *testing.T, s *Store) {
		putBytes(t, s, "a", content)
		_, getErr := Get[counter](s, "a")
		_, asideErr := SetAside(s, "a", &counter{})
		for i, err := range []error{getErr, asideErr, Update(s, "a", increment), Draft(s, "a", counter{}), s.Delete("a")} {
			if newer, ok := errors.AsType[*NewerError](err); !ok || newer.Version != 12 || !strings.Contains(err.Error(), "upgrade") {
				t.Errorf("call %d: %v", i, err)
			}
		}
		wantBytes(t, s, "a", content)
		if copies, _ := s.Quarantined(); len(copies) != 0 {
			t.Errorf("the copies are %q", copies)
		}
	})
}
