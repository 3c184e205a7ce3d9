package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
)

// Every tick, keeper and hook pays for what any package does before main.
func TestNoPackageWorksAtInit(t *testing.T) {
	t.Parallel()
	// A sync.OnceValue takes two small allocations. One compiled pattern takes over a kilobyte.
	const mostBytes, mostAllocs = 400, 10
	info, _ := debug.ReadBuildInfo()
	cmd := exec.Command(walle, "--version")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(trace), "init runtime @") {
		t.Fatalf("no trace: %v\n%s", err, trace)
	}
	for line := range strings.Lines(string(trace)) {
		if !strings.HasPrefix(line, "init "+info.Main.Path) && !strings.HasPrefix(line, "init main ") {
			continue
		}
		var name string
		var at, took float64
		var bytes, allocs int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &name, &at, &took, &bytes, &allocs); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		if bytes > mostBytes || allocs > mostAllocs {
			t.Errorf("%s allocates %d bytes in %d allocations at init; do that work at first use", name, bytes, allocs)
		}
	}
}
