package state

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestDiskOutOfBytes(t *testing.T)  { testFullDisk(t, "size=256k", 4096) }
func TestDiskOutOfInodes(t *testing.T) { testFullDisk(t, "nr_inodes=40", 0) }

func testFullDisk(t *testing.T, limit string, fillerSize int) {
	disk, ok := smallDisk(t, limit)
	if !ok {
		return
	}
	s := Open(filepath.Join(disk, "state"))
	l := hold(t, s, "job/a")
	must(t, errors.Join(Publish(l, "jobs/a", increment), l.Reserve(16<<10)))

	idle := hold(t, s, "job/b")
	must(t, errors.Join(Publish(idle, "jobs/b", increment), idle.Reserve(4096), idle.Release()))

	filler := filepath.Join(disk, "filler")
	err := os.Mkdir(filler, 0o700)
	for i := 0; err == nil; i++ {
		err = os.WriteFile(filepath.Join(filler, fmt.Sprint(i)), make([]byte, fillerSize), 0o600)
	}

	err = Update(s, "jobs/a", increment)
	for _, want := range []string{s.files.Path("jobs/a"), "no space left", "old record is intact", "free some space"} {
		if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), want) {
			t.Errorf("Update: %v; want an error with %q", err, want)
		}
	}
	wantCount(t, s, "jobs/a", 1)
	wantFiles(t, filepath.Join(s.Dir(), "jobs"), "a.json", "b.json")
	claimant := hold(t, s, "job/b")
	if err := Publish(claimant, "jobs/b", func(*counter, bool) error { return claimant.Reserve(4096) }); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a write took the room that it was setting aside: %v", err)
	}
	if err := l.Reserve(64 << 10); fillerSize > 0 && !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("reserving more: %v", err)
	}

	must(t, Publish(l, "jobs/a", func(c *counter, _ bool) error {
		*c = counter{2, strings.Repeat("x", 15<<10)}
		return nil
	}))
	wantCount(t, s, "jobs/a", 2)

	must(t, errors.Join(os.RemoveAll(filler), Update(s, "jobs/a", increment), l.Reserve(16<<10)))
	wantCount(t, s, "jobs/a", 3)
}

// smallDisk runs the test again in namespaces of its own, and returns false.
// There, it mounts a tmpfs and returns its path.
func smallDisk(t *testing.T, options string) (string, bool) {
	const refused = "cannot mount a tmpfs in a user namespace"
	if dir, ok := childDir(); ok {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, options); err != nil {
			t.Fatalf("%s: %v", refused, err)
		}
		return dir, true
	}
	cmd := child(t, t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if err == nil {
		return "", false
	}
	_, started := errors.AsType[*exec.ExitError](err)
	if (!started || strings.Contains(string(out), refused)) && os.Getenv("CI") == "" {
		t.Skipf("%s: %v", refused, err)
	}
	t.Fatalf("%v\n%s", err, out)
	return "", false
}
