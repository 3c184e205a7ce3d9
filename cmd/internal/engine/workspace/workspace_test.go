package workspace

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/spec"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == confine.Arg {
		os.Exit(confine.Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

func execute(ctx context.Context, dir string, argv ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), err
}

func runGit(ctx context.Context, dir string, args ...string) (string, error) {
	return execute(ctx, dir, append([]string{"git"}, args...)...)
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	out, err := execute(t.Context(), dir, "sh", "-ec", script)
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return strings.TrimSpace(out)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

func TestCurrent(t *testing.T) {
	dir, w := t.TempDir(), spec.Workspace{Mode: spec.Current}
	want := Place{Dir: dir, Writable: []string{dir}}
	if got, err := Prepare(t.Context(), w, dir, dir+"/unused", nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Prepare = %v, %v", got, err)
	}
	if got, err := Reopen(w, dir, dir+"/unused"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Reopen = %v, %v", got, err)
	}
	sh(t, dir, "test ! -e unused")
}

func TestIsolated(t *testing.T) {
	at, w := filepath.Join(t.TempDir(), "runs", "1"), spec.Workspace{Mode: spec.Isolated}
	want := Place{Dir: at, Writable: []string{at}}
	_, err := Reopen(w, "", at)
	wantError(t, err, "is gone")
	for range 2 {
		if got, err := Prepare(t.Context(), w, "", at, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("Prepare = %v, %v", got, err)
		}
		sh(t, at, `test -z "$(ls -A)"; ls -ld . | grep ^drwx------; touch work`)
	}
	if got, err := Reopen(w, "", at); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Reopen = %v, %v", got, err)
	}
	sh(t, at, "test -e work")
}

func TestRemove(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, `mkdir -p at/mod/shut outside; touch at/mod/shut/f outside/f; mkfifo at/.git
		ln -s ../../outside at/mod/link; ln -s outside link
		chmod 444 at/mod/shut/f; chmod 0 at/mod/shut; chmod 555 at/mod at outside`)
	for _, name := range []string{"at", "link/", "missing"} {
		if err := Remove(dir + "/" + name); err != nil {
			t.Error(err)
		}
	}
	if got := sh(t, dir, "ls -ld outside | grep -q ^dr-xr-xr-x; chmod 700 outside; echo * */*"); got != "outside outside/f" {
		t.Errorf("left %q", got)
	}
	t.Chdir(dir)
	wantError(t, Remove(""), "not an absolute path")
}
