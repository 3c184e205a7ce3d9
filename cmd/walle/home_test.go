package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A home is the folder that one test's commands take for HOME. Each rig adds its
// own way to run them there.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T) home {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return home{t, dir}
}

func (h home) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) path(name string) string { return filepath.Join(h.dir, name) }

func (h home) write(name, text string) {
	h.check(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.check(os.WriteFile(h.path(name), []byte(text), 0o600))
}

// read takes a missing file as empty.
func (h home) read(name string) string {
	text, _ := os.ReadFile(h.path(name))
	return string(text)
}

func (h home) has(pattern string) bool {
	found, _ := filepath.Glob(h.path(pattern))
	return len(found) > 0
}

func (h home) await(what string, done func() bool) {
	if h.Helper(); !holdsWithin(patience, done) {
		h.Fatal("gave up waiting for", what)
	}
}

func holdsWithin(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
