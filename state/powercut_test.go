package state

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/walle/walle/state/internal/vfs"
)

// A platter models what a disk is sure to hold: each file's bytes and each
// folder's entries, by inode, as of their last fsync.
type platter struct {
	t       *testing.T
	ignored vfs.Op // steps of this kind are as good as left out
	bytes   map[uint64]string
	entries map[uint64][]fs.FileInfo
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// stat keeps the file open, so that its inode number is not used again.
func (p *platter) stat(path string) fs.FileInfo {
	f, err := os.Open(path)
	must(p.t, err)
	p.t.Cleanup(func() { f.Close() })
	info, err := f.Stat()
	must(p.t, err)
	return info
}

func (p *platter) list(dir string) (infos []fs.FileInfo) {
	entries, err := os.ReadDir(dir)
	must(p.t, err)
	for _, entry := range entries {
		if name := entry.Name(); name != "locks" && name != "leases" {
			infos = append(infos, p.stat(filepath.Join(dir, name)))
		}
	}
	return infos
}

func (p *platter) record(step vfs.Step) error {
	switch step.Op {
	case p.ignored:
	case vfs.Sync:
		p.bytes[inode(p.stat(step.Path))] = contentOf(p.t, step.Path)
	case vfs.SyncDir:
		p.entries[inode(p.stat(step.Path))] = p.list(step.Path)
	}
	return nil
}

// cut writes to image what a power cut could leave of dir. Unsynced bytes are
// always lost. Unsynced entries are too, except in the folders that are lucky.
func (p *platter) cut(dir string, ino uint64, image string, lucky func(dir string) bool) {
	entries := p.entries[ino]
	if lucky(dir) {
		entries = p.list(dir)
	}
	for _, entry := range entries {
		if to := filepath.Join(image, entry.Name()); entry.IsDir() {
			p.cut(filepath.Join(dir, entry.Name()), inode(entry), to, lucky)
		} else {
			plant(p.t, to, p.bytes[inode(entry)])
		}
	}
}

// powerCuts cuts the power before each step of a write and after its end, and
// returns the outcomes that break a promise.
func powerCuts(t *testing.T, w write, ignored vfs.Op) (broken []string) {
	top := t.TempDir()
	p := &platter{t: t, bytes: map[uint64]string{}, entries: map[uint64][]fs.FileInfo{}}
	check := func(when string, done bool) {
		for luck, lucky := range map[string]func(string) bool{
			"no folder":           func(string) bool { return false },
			"every folder":        func(string) bool { return true },
			"the record's folder": func(dir string) bool { return strings.HasSuffix(dir, filepath.Dir(w.key)) },
		} {
			image := t.TempDir()
			p.cut(top, inode(p.stat(top)), image, lucky)
			got := w.observe(t, image)
			drafting := strings.HasPrefix(w.name, "draft") // promises nothing yet
			if got != w.new && (done || got != w.old && !drafting) {
				broken = append(broken, fmt.Sprintf("%s, with %s flushed early: %s", when, luck, got))
			}
		}
	}
	s := w.start(t, top, p.record, func(step vfs.Step) error {
		check(fmt.Sprint("before ", step.Op, " ", step.Path), false)
		return p.record(step)
	})
	p.ignored = ignored
	must(t, w.do(s, w.key))
	check("once acknowledged", true)
	return broken
}

func TestWritesSurviveAPowerCut(t *testing.T) {
	for _, w := range writes() {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			for _, outcome := range powerCuts(t, w, "") {
				t.Error(outcome)
			}
		})
	}
}

func TestPowerCutsExposeAMissingFsync(t *testing.T) {
	for _, w := range writes() {
		for _, op := range []vfs.Op{vfs.Sync, vfs.SyncDir} {
			if op == vfs.Sync && strings.HasPrefix(w.new, "missing") {
				continue // no new bytes to lose
			}
			t.Run(w.name+" without "+string(op), func(t *testing.T) {
				t.Parallel()
				if len(powerCuts(t, w, op)) == 0 {
					t.Error("no power cut did any harm")
				}
			})
		}
	}
}
