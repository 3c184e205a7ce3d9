package workspace

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/spec"
)

// A clone is the user's repository, as git sees it.
type clone struct {
	path string
	git  Git
}

func addWorktree(ctx context.Context, w spec.Workspace, at string, git Git) error {
	if _, err := commonDir(w.Path); err != nil {
		return err
	}
	c, ref := clone{w.Path, git}, cmp.Or(w.Ref, "HEAD")
	if strings.HasPrefix(ref, "-") {
		return c.unknown(ref)
	}
	revision, err := c.refresh(ctx, ref)
	if err != nil {
		return err
	}
	commit, err := c.run(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return cmp.Or(ctx.Err(), c.unknown(ref))
	}
	// --force takes over the entry of a workspace that was deleted by hand.
	if err := c.persist(ctx, "worktree", "add", "--quiet", "--force", "--detach", at, commit); err != nil {
		return fmt.Errorf("cannot check out %s of %s: %w", ref, c.path, err)
	}
	return nil
}

func (c clone) unknown(ref string) error {
	return fmt.Errorf("%s has no commit %q; set workspace.ref to a branch, tag or commit, such as origin/main", c.path, ref)
}

// refresh fetches the remote's branch that ref names, if any, and returns the
// revision to check out.
func (c clone) refresh(ctx context.Context, ref string) (string, error) {
	remotes, err := c.run(ctx, "remote")
	if err != nil {
		return "", fmt.Errorf("cannot read the repository %s: %w", c.path, err)
	}
	name, steps := ref, ""
	if i := strings.IndexAny(ref, "~^"); i >= 0 {
		name, steps = ref[:i], ref[i:]
	}
	// Git sees through origin/HEAD and @{upstream}, but knows no branch that was never fetched.
	if full, err := c.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", name); err == nil && full != "" {
		name = full
	}
	remote, branch := splitRemote(name, strings.Fields(remotes))
	if remote == "" {
		return ref, nil
	}
	tracking := "refs/remotes/" + remote + "/" + branch
	// Without --refmap=, the remote's own refspecs could move local branches too.
	err = c.persist(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--refmap=", "--", remote, "+refs/heads/"+branch+":"+tracking)
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s: %w; check that `git fetch %s %s` works in %s without a prompt", ref, err, remote, branch, c.path)
	}
	return tracking + steps, nil
}

// splitRemote prefers the longest remote, since their names may hold slashes too.
func splitRemote(name string, remotes []string) (remote, branch string) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/")
	for _, r := range remotes {
		if b, ok := strings.CutPrefix(name, r+"/"); ok && len(r) > len(remote) {
			remote, branch = r, b
		}
	}
	return remote, branch
}

func (c clone) run(ctx context.Context, args ...string) (string, error) {
	out, err := c.git(ctx, c.path, git.Args(args...)...)
	return strings.TrimSpace(out), err
}

// persist tries again, because jobs that share a repository often share a slot,
// and git fails rather than waits when another git is making the same change.
func (c clone) persist(ctx context.Context, args ...string) error {
	const tries, pause = 3, 50 * time.Millisecond
	for try := 1; ; try++ {
		_, err := c.run(ctx, args...)
		if err == nil || try == tries {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause + rand.N(pause)):
		}
	}
}
