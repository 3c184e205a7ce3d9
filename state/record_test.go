package state

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/walle/walle/state/internal/vfs"
)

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
