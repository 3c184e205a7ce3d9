package main

import (
	"bytes"
	"os/exec"
	"testing"
)

func TestNextShowsUpTo10000Times(t *testing.T) {
	t.Parallel()
	for n, want := range map[string]int{"10000": 10_000, "10001": 0} {
		cmd := exec.Command(walle, "next", "every 1h", "-n", n)
		cmd.Env = []string{"HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
		if out, err := cmd.Output(); bytes.Count(out, []byte("\n")) != want || (err == nil) != (want > 0) {
			t.Errorf("-n %s gives %d bytes: %v", n, len(out), err)
		}
	}
}
