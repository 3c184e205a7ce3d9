package fix

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/cmd/internal/engine/proc"
)

// A Checkout is a person's working tree, as a fix would start from it.
type Checkout struct {
	Top    string
	Dir    string // within Top
	Commit string // HEAD, or a commit on it that holds the work which is not committed
	Dirty  bool   // there is such work
}

// Capture reads the checkout around dir, and leaves its files, index and branches alone.
func Capture(ctx context.Context, dir string) (c Checkout, err error) {
	temp, err := os.MkdirTemp("", "walle-fix-")
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(temp)
	t := &tree{top: dir, exec: proc.Run, env: append(git.Env(os.Environ()), "GIT_INDEX_FILE="+filepath.Join(temp, "index"))}
	if c.Top, err = t.line(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return c, fmt.Errorf("%s is not in a git checkout: %w\n  hint: run `walle fix` in the repository whose check fails", dir, err)
	}
	head, err := t.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return c, fmt.Errorf("%s has no commit yet\n  hint: make a first commit", c.Top)
	}
	if c.Dir, err = t.line(ctx, "rev-parse", "--show-prefix"); err != nil {
		return c, err
	}
	// With HEAD's date, the same files make the same commit, and a repair of them is known again.
	date, err := t.line(ctx, "show", "--no-patch", "--no-show-signature", "--format=%cI", "HEAD")
	if err != nil {
		return c, err
	}
	t.top, t.env = c.Top, append(t.env, "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	c.Commit, err = t.snapshot(ctx, head, uncommitted)
	c.Dirty = c.Commit != head
	return c, err
}

const uncommitted = "Keep the work that was not yet committed"
