// Package workspace provides the folder that a run works in, and deletes it.
// It must leave the user's own checkout, index and branches alone, and believe
// nothing that a job could have written in its workspace.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/walle/walle/spec"
)

// Git runs git in dir, with no terminal to prompt on. Its error quotes git's stderr.
type Git func(ctx context.Context, dir string, args ...string) (stdout string, err error)

// A Place is a workspace that is ready for use.
type Place struct {
	Dir      string
	Writable []string // what a confined job must be able to write, Dir included
}

func folder(dir string) Place { return Place{Dir: dir, Writable: []string{dir}} }

// Prepare provides a new run's workspace: jobDir itself, or else a folder at
// the absolute path at, in place of anything that was there.
func Prepare(ctx context.Context, w spec.Workspace, jobDir, at string, git Git) (Place, error) {
	if !ownsFolder(w) {
		return folder(jobDir), nil
	}
	if err := Remove(at); err != nil {
		return Place{}, err
	}
	if err := os.MkdirAll(at, 0o700); err != nil {
		return Place{}, fmt.Errorf("cannot create the workspace: %w", err)
	}
	if w.Mode == spec.Worktree {
		if err := addWorktree(ctx, w, at, git); err != nil {
			return Place{}, errors.Join(err, Remove(at))
		}
	} else if w.Path != "" {
		return copyOf(w.Path, jobDir, at)
	}
	return Reopen(w, jobDir, at)
}

// copyOf fills a workspace with a copy of top, and returns the place in it that matches jobDir.
func copyOf(top, jobDir, at string) (Place, error) {
	inner, err := filepath.Rel(top, jobDir)
	if err == nil {
		err = os.CopyFS(at, os.DirFS(top))
	}
	if err != nil {
		return Place{}, errors.Join(fmt.Errorf("cannot copy %s to the workspace: %w", top, err), Remove(at))
	}
	return folder(filepath.Join(at, inner)), nil
}

// Reopen returns the workspace that Prepare made, as an earlier run left it.
func Reopen(w spec.Workspace, jobDir, at string) (Place, error) {
	if !ownsFolder(w) {
		return folder(jobDir), nil
	}
	info, err := os.Lstat(at)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !info.IsDir():
		return Place{}, fmt.Errorf("the workspace %s is gone; run the job from its start", at)
	case err != nil:
		return Place{}, fmt.Errorf("cannot open the workspace: %w", err)
	case w.Mode == spec.Worktree:
		return openWorktree(w.Path, at)
	}
	return folder(at), nil
}

func ownsFolder(w spec.Workspace) bool { return w.Mode == spec.Isolated || w.Mode == spec.Worktree }

// Remove deletes the workspace at an absolute path, if there is one, and a
// worktree's entry in its repository. It follows no symlink out of it.
func Remove(at string) error {
	if at = filepath.Clean(at); !filepath.IsAbs(at) {
		return fmt.Errorf("the workspace %q is not an absolute path", at)
	}
	// The entry goes first, since only the workspace says where it is.
	if entry, ok := entryOf(at); ok {
		if err := removeTree(entry); err != nil {
			return fmt.Errorf("cannot delete the worktree's entry in its repository: %w", err)
		}
	}
	if err := removeTree(at); err != nil {
		return fmt.Errorf("cannot delete the workspace: %w", err)
	}
	return nil
}

func removeTree(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	// Only folders stand in the way. Files keep their mode, which hard links
	// elsewhere share, and the second attempt reports whatever failed here.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(top)
}
