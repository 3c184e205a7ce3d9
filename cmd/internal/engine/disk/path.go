// Package disk looks at, reads and replaces the files that are not walle's records:
// a person's, a job's or another program's. It must never wait on a FIFO that stands
// where a file should, nor leave a file half written.
package disk

import (
	"os"
	"path/filepath"
	"strings"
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

// Below returns path as seen from dir, and whether it is dir or inside it. It follows no link.
func Below(dir, path string) (rel string, inside bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// Inside is Below, for those who need only its answer.
func Inside(dir, path string) bool {
	_, inside := Below(dir, path)
	return inside
}

// Exists reports whether a name is taken, if only by a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Same reports whether two paths lead to one file or folder.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// QuoteGlob returns the pattern with which filepath.Glob finds name and nothing else.
func QuoteGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}
