package workspace

import (
	"os"
	"path/filepath"
)

// Resolve returns where a write to path would land. It follows the links in as much
// of the path as exists, and also one that leads to nothing yet.
func Resolve(path string) string {
	const maxLinks = 40
	return resolve(filepath.Clean(path), maxLinks)
}

func resolve(path string, links int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = resolve(parent, links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(target, links-1)
}
