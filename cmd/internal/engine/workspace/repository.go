package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

// openWorktree finds the repository from the recipe's path, and not from the
// worktree's .git file, with which a job could choose its next write roots.
func openWorktree(repository, at string) (Place, error) {
	common, err := commonDir(repository)
	if err != nil {
		return Place{}, err
	}
	entry, ok := entryOf(at)
	if !ok || filepath.Dir(entry) != filepath.Join(common, "worktrees") {
		return Place{}, fmt.Errorf("the workspace %s is no longer a worktree of %s; run the job from its start", at, repository)
	}
	shared, err := sharedFolders(common)
	if err != nil {
		return Place{}, fmt.Errorf("cannot prepare the repository %s: %w", repository, err)
	}
	return Place{Dir: at, Writable: append([]string{at, entry}, shared...)}, nil
}

// sharedFolders lists what add, commit, checkout -b, fetch and push write
// outside a worktree's own entry.
//
// Landlock grants whole folders. So this leaves a job free to move any branch or
// tag and to delete objects, and to point its own worktree at another config,
// which git would obey if a person ran it there. The top of the repository stays
// shut, to protect the config and hooks. That refuses whatever needs config.lock
// or packed-refs.lock: recording an upstream, deleting a ref, and gc. Git deletes
// refs to tidy up, so a rebase leaves CHERRY_PICK_HEAD behind, and newer versions
// complain of that lock even as a commit succeeds. The stash stays shut too.
func sharedFolders(common string) ([]string, error) {
	var folders []string
	for _, name := range []string{"objects", "reftable", "lfs", "rr-cache"} {
		if path := filepath.Join(common, name); isDir(path) {
			folders = append(folders, path)
		}
	}
	if isDir(filepath.Join(common, "reftable")) {
		return folders, nil
	}
	for _, parent := range []string{"refs", "logs/refs"} {
		for _, kind := range []string{"heads", "remotes", "tags"} {
			// Git makes these on first use, which a confined git could not.
			path := filepath.Join(common, parent, kind)
			if err := os.MkdirAll(path, 0o777); err != nil {
				return nil, err
			}
			folders = append(folders, path)
		}
	}
	return folders, nil
}

// commonDir returns the real path of the folder that holds the objects and refs
// of the repository around path.
func commonDir(path string) (string, error) {
	dir, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("cannot open the repository %s: %w; clone it there, or correct workspace.path", path, err)
	}
	for ; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if linked, ok := pointer(dotGit, "gitdir: "); ok {
			dotGit = linked
		}
		if common, ok := pointer(filepath.Join(dotGit, "commondir"), ""); ok {
			dotGit = common
		}
		for _, candidate := range []string{dotGit, dir} {
			if isDir(filepath.Join(candidate, "objects")) && isDir(filepath.Join(candidate, "refs")) {
				return filepath.EvalSymlinks(candidate)
			}
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s is not a git repository; set workspace.path to a clone, or use mode: isolated", path)
		}
	}
}

// entryOf returns the real path of a worktree's entry in its repository, if the
// two point at each other.
func entryOf(at string) (string, bool) {
	if info, err := os.Lstat(at); err != nil || !info.IsDir() {
		return "", false
	}
	at, err := filepath.EvalSymlinks(at)
	if err != nil {
		return "", false
	}
	dotGit := filepath.Join(at, ".git")
	entry, ok := pointer(dotGit, "gitdir: ")
	if !ok || filepath.Base(filepath.Dir(entry)) != "worktrees" {
		return "", false
	}
	back, ok := pointer(filepath.Join(entry, "gitdir"), "")
	return entry, ok && back == dotGit
}

// pointer reads one of git's files that hold a path, and resolves that path.
func pointer(file, prefix string) (string, bool) {
	const longest = 8 << 10
	text, err := disk.ReadUntrusted(file, longest)
	path, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if err != nil || !ok {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	path, err = filepath.EvalSymlinks(path)
	return path, err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
