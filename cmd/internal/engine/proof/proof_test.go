package proof

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestFile(t *testing.T) {
	const stale = "was left by an earlier run: this one did not write it"
	out, glob := spec.Proof{File: "out"}, spec.Proof{File: "*.tar"}
	for _, tt := range []struct {
		name, before, phase string
		proof               spec.Proof
		ok                  bool
		detail              string
	}{
		{"created", "", "echo hi >out", out, true, "out was written, 3 bytes"},
		{"missing", "", "", out, false, "out does not exist"},
		{"left over", "echo hi >out", "cat out", out, false, "out " + stale},
		{"same bytes", "echo hi >out", "echo hi >out", out, true, "out was written, 3 bytes"},
		{"preserved mtime", "echo hi >src; cp -p src out", "cp -p src out", out, true, "out was written, 3 bytes"},
		{"only chmod", "echo hi >out", "chmod +x out", out, false, "out " + stale},
		{"only renamed", "echo hi >a.tar", "mv a.tar b.tar", glob, false, "b.tar " + stale},
		{"only linked", "echo hi >a.tar", "ln -s a.tar b.tar", glob, false, "all 2 matching files were left by earlier runs: this one wrote none"},
		{"folder", "", "mkdir out", out, false, "out is not a regular file"},
		{"fifo", "", "mkfifo out", out, false, "out is not a regular file"},
		{"too small", "", "echo hi >out", spec.Proof{File: "out", MinBytes: 4}, false, "out has 3 bytes, and needs at least 4"},
		{"just big enough", "", "echo hi >out", spec.Proof{File: "out", MinBytes: 3}, true, "out was written, 3 bytes"},
		{"wrong text", "", "echo hi >out", spec.Proof{File: "out", Contains: "done"}, false, `out does not contain "done"`},
		{"text across reads", "", "head -c 32766 /dev/zero >out; echo done >>out", spec.Proof{File: "out", Contains: "done"}, true, "out was written, 32771 bytes"},
		{"no match", "", "", glob, false, "no file matches *.tar"},
		{"new among old", "touch a.tar", "touch b.tar c.tar", glob, true, "2 files were written"},
		{"the new file's fault", "echo hi >a.tar; echo hi >c.tar", "touch b.tar", spec.Proof{File: "*.tar", MinBytes: 1}, false, "b.tar has 0 bytes, and needs at least 1"},
		{"brackets in a name", "", "touch 'a[1]'", spec.Proof{File: "a[1]"}, true, "a[1] was written, 0 bytes"},
		{"bad glob", "", "", spec.Proof{File: "a["}, false, "a[ does not exist, and is not a valid glob"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), `w[or]k*\`)
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			shell(t, dir, tt.before)
			check := Before([]spec.Proof{tt.proof}, dir)
			shell(t, dir, tt.phase)
			evidence, artifacts := check.Verify(t.Context(), nil)
			got := evidence[0]
			got.Detail = strings.ReplaceAll(got.Detail, dir+"/", "")
			if want := (run.Evidence{Check: "file " + tt.proof.File, OK: tt.ok, Detail: tt.detail}); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if (len(artifacts) > 0) != tt.ok {
				t.Errorf("artifacts = %v", artifacts)
			}
		})
	}
}

func TestEveryProofIsTriedAndAFileIsListedOnce(t *testing.T) {
	dir := t.TempDir()
	path, command := filepath.Join(dir, "new.txt"), spec.Command{Script: "false"}
	shell(t, dir, "touch old.txt")
	check := Before([]spec.Proof{{Command: command}, {File: "*.txt"}, {File: path}}, dir)
	shell(t, dir, "printf hello >new.txt")
	evidence, artifacts := check.Verify(t.Context(), func(_ context.Context, c spec.Command) (bool, string) {
		return false, c.Script + " failed"
	})
	wantEvidence := []run.Evidence{
		{Check: "command false", Detail: "false failed"},
		{Check: "file *.txt", OK: true, Detail: path + " was written, 5 bytes"},
		{Check: "file " + path, OK: true, Detail: path + " was written, 5 bytes"},
	}
	if !slices.Equal(evidence, wantEvidence) {
		t.Errorf("evidence = %+v", evidence)
	}
	if want := []run.Artifact{{Path: path, Size: 5, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("hello")))}}; !slices.Equal(artifacts, want) {
		t.Errorf("artifacts = %+v", artifacts)
	}
}

func TestWaitsOutCoarseTimestamps(t *testing.T) {
	const ms = time.Millisecond
	now := time.Unix(1_800_000_000, int64(500*ms))
	for age, want := range map[time.Duration]time.Duration{
		5 * ms:     15 * ms,
		30 * ms:    0,
		500 * ms:   1520 * ms, // on a whole second
		2500 * ms:  0,
		-time.Hour: 0,
	} {
		before := snapshot{{}: {stamp: stamp{changed: unix.NsecToTimespec(now.Add(-age).UnixNano())}}}
		if got := before.blindFor(now); got != want {
			t.Errorf("changed %v ago: blind for %v, want %v", age, got, want)
		}
	}
}
