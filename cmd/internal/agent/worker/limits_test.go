package worker

import (
	"io/fs"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"
)

func TestFiftyChangedFilesAreNamed(t *testing.T) {
	if all, some := abridged(make([]string, 50)), abridged(make([]string, 53)); len(all) != 50 || len(some) != 51 || some[50] != "and 3 more" {
		t.Errorf("50 become %q, and 53 become %q", all, some)
	}
}

func TestChangesAreKnownAmong50000Files(t *testing.T) {
	files, empty := fstest.MapFS{"z": {Mode: fs.ModeDir}}, &fstest.MapFile{}
	for i := range 49_999 {
		files[strconv.Itoa(i)] = empty
	}
	before := look(files)
	for _, c := range [][2]string{{"a", "added a"}, {"z/b", "unknown: the workspace has over 50000 files"}} {
		files[c[0]] = empty
		if got := before.changes(look(files)); !slices.Equal(got, c[1:]) {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}
