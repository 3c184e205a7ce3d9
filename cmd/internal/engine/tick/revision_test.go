package tick

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/walle/walle/cmd/internal/model/job"
)

func TestAGitThatFailsKeepsTheLastRevision(t *testing.T) {
	dir, last := t.TempDir(), job.Revision{Commit: "abc"}
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	want := func(when string, revision job.Revision, warns bool) {
		t.Helper()
		if got, err := RevisionOf(t.Context(), dir, last); got != revision || (err != nil) != warns {
			t.Errorf("%s: got %v, %v", when, got, err)
		}
	}
	want("outside git", job.Revision{}, false)
	if err := exec.Command("git", "init", dir).Run(); err != nil {
		t.Fatal(err)
	}
	want("before any commit", job.Revision{}, false)
	if err := os.WriteFile(filepath.Join(dir, ".git", "config"), []byte("[broken"), 0o600); err != nil {
		t.Fatal(err)
	}
	want("with a broken config", last, true)
}
