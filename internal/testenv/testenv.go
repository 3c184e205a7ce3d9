// Package testenv gives a test what not every machine has: other people's samples,
// the agents' CLIs, a network of its own. It is for tests alone, and must let none
// skip where CI is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Unable skips a test that lacks something, or fails it if CI is set.
func Unable(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Need is Unable, unless a program is on PATH.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Unable(t, program+" is not installed")
	}
}

// Sample returns a path among other people's files, which are not in this repo.
func Sample(t testing.TB, path ...string) string {
	t.Helper()
	folder := os.Getenv("WALLE_TEST_DATA")
	if folder == "" {
		Unable(t, "WALLE_TEST_DATA does not name the folder of samples")
	}
	return filepath.Join(folder, filepath.Join(path...))
}
