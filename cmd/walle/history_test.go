//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// TestCostDoesNotGrowWithHistory counts what doctor and inbox open, rather than
// timing them. Nothing is pruned, and an incident from the first day stays open.
func TestCostDoesNotGrowWithHistory(t *testing.T) {
	t.Parallel()
	h := newHistory(t)
	commands := []string{"doctor", "inbox"}

	h.grow(26, time.Hour) // just past the first reminder, whose record is one more file
	day := map[string]int{}
	for _, command := range commands {
		day[command] = h.cost(command)
	}
	h.grow(73, 5*24*time.Hour)
	for _, command := range commands {
		year := h.cost(command)
		t.Logf("%s: %d after a day, %d after a year", command, day[command], year)
		if year != day[command] || year == 0 {
			t.Errorf("%s costs %d after a year, but %d after a day", command, year, day[command])
		}
	}
}

// A history is a site of one job, and the time of its last tick.
type history struct {
	home
	now time.Time
}

func newHistory(t *testing.T) *history {
	const recipes = `
kind: Settings
retention: 10000
---
name: mail
schedule: every 1h
if_interrupted: ask
run: echo sending; test $WALLE_RUN != mail.1 || kill -9 $$
`
	h := &history{newHome(t), time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)}
	h.write("recipes/mail.yaml", recipes)
	return h
}

func (h *history) walle(command string) ([]byte, error) {
	cmd := exec.Command(walle, command, "--state", "state", "--now", h.now.Format(time.RFC3339))
	cmd.Dir, cmd.Env = h.dir, []string{"HOME=" + h.dir, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	return cmd.CombinedOutput()
}

func (h *history) grow(runs int, step time.Duration) {
	for range runs {
		h.now = h.now.Add(step)
		if out, err := h.walle("tick"); err != nil || !bytes.Contains(out, []byte("mail.")) {
			h.Fatalf("tick: %v\n%s", err, out)
		}
	}
}

// cost counts each file of the state that a command opens, and each entry of each folder.
func (h *history) cost(command string) int {
	opened := h.watch(func() {
		if out, err := h.walle(command); !bytes.Contains(out, []byte("mail.1")) {
			h.Fatalf("%s does not show the incident: %v\n%s", command, err, out)
		}
	})
	cost := len(opened)
	for path := range opened {
		entries, _ := os.ReadDir(path) // a file has none
		cost += len(entries)
	}
	return cost
}

// watch returns the paths under the state folder that were opened while do ran.
func (h *history) watch(do func()) map[string]bool {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	h.check(err)
	defer unix.Close(fd)
	folders := map[uint32]string{}
	h.check(filepath.WalkDir(h.path("state"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		watch, err := unix.InotifyAddWatch(fd, path, unix.IN_OPEN)
		folders[uint32(watch)] = path
		return err
	}))
	h.drain(fd, folders) // the walk's own
	do()
	return h.drain(fd, folders)
}

func (h *history) drain(fd int, folders map[uint32]string) map[string]bool {
	opened, buffer := map[string]bool{}, make([]byte, 64<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if errors.Is(err, unix.EAGAIN) {
			return opened
		}
		h.check(err)
		for rest := buffer[:n]; len(rest) > 0; {
			const header = unix.SizeofInotifyEvent // which starts with the watch, and ends with the name's length
			end := header + binary.NativeEndian.Uint32(rest[header-4:])
			opened[filepath.Join(folders[binary.NativeEndian.Uint32(rest)], unix.ByteSliceToString(rest[header:end]))] = true
			rest = rest[end:]
		}
	}
}
