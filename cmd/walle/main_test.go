package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// walle is the path of the binary under test, built as a user would build it. Its
// version is fixed, since a plain build takes one from git or has none.
var walle string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	if walle = os.Getenv(builtVar); walle != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "walle-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	walle = filepath.Join(dir, "walle")
	build := exec.Command("go", "build", "-ldflags", "-X main.version=1.0.0", "-o", walle)
	if os.Getenv(raceVar) != "" {
		build.Args, build.Env = append(build.Args, "-race"), append(os.Environ(), "CGO_ENABLED=1")
	}
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// raceVar, if set, builds the binary under test with the race detector. A race in
// any of its processes, keepers included, then fails the script that caused it.
const raceVar = "WALLE_TEST_RACE"

// builtVar hands the binary to a test that runs itself again, where it could not be built.
const builtVar = "WALLE_TEST_BUILT"
