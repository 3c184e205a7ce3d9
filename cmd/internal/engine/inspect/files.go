package inspect

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/place"
	"github.com/walle/walle/spec"
)

// hashLimit is the size above which a file's time stands in for its content in a
// fingerprint, which is taken at every tick while a job is failing.
const hashLimit = 4 << 20

// Recipe identifies a job as loaded. Comments, its place in the file and where the
// recipe folder is do not count.
func Recipe(j *spec.Job) string {
	text, _ := json.Marshal(place.Removed(j)) // a Job always encodes
	return job.Digest(string(text))
}

// Definition identifies all on which the hosts of a fleet must agree before any runs a job.
// A file outside the recipe folder is each host's own.
func Definition(j *spec.Job) string {
	parts := []string{Recipe(j)}
	for _, f := range frozenInFolder(j) {
		parts = append(parts, place.Of(j).Path(f.Path)+f.Digest)
	}
	return job.Digest(strings.Join(parts, " "))
}

// EditedAt returns when the job's recipe file, or another file in its Definition, last changed.
func EditedAt(j *spec.Job) (latest time.Time) {
	note := func(path string) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.ModTime().After(latest) {
			latest = info.ModTime().UTC()
		}
	}
	note(j.File)
	for _, f := range frozenInFolder(j) {
		note(f.Path)
		walk(f.Path, note)
	}
	return latest
}

func frozenInFolder(j *spec.Job) []authority.File {
	if !j.RequireAcceptance || len(j.Problems) > 0 {
		return nil
	}
	return slices.DeleteFunc(Frozen(j), func(f authority.File) bool { return !place.Of(j).Holds(f.Path) })
}

// Fingerprint takes in everything whose change earns a failing job an extra probe.
func Fingerprint(j *spec.Job) job.Fingerprint {
	source := []string{Recipe(j), describe(j.EnvFile)}
	for _, m := range mentions(j) {
		if info, err := os.Stat(m.path); err == nil && info.Mode().IsRegular() {
			source = append(source, m.path, describe(m.path))
		}
	}
	f := job.Fingerprint{Source: job.Digest(strings.Join(source, "\n"))}
	for _, path := range j.Requires.Files {
		f.Required = job.Digest(f.Required + describe(path))
	}
	return f
}

func describe(path string) string {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "missing"
	case !info.Mode().IsRegular() || info.Size() > hashLimit:
		return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprint(info.Mode(), hashFile(path))
}

// Frozen returns the files that an acceptance covers: the scripts that the job's
// commands run, and its pins. A compiled program counts only if it is pinned, so
// that upgrading the system or building the project stops nothing.
func Frozen(j *spec.Job) []authority.File {
	paths := slices.Clone(j.Pin)
	for _, m := range mentions(j) {
		if m.script && isText(m.path) {
			paths = append(paths, m.path)
		}
	}
	slices.Sort(paths)
	var files []authority.File
	for _, path := range slices.Compact(paths) {
		if path == j.Pack {
			files = append(files, authority.File{Path: path, Digest: hashPack(path)})
		} else {
			files = append(files, authority.File{Path: path, Digest: hashTree(path)})
		}
	}
	return files
}

// Watched returns the paths whose change could alter what Frozen returns.
func Watched(j *spec.Job) []string {
	var paths []string
	for _, m := range mentions(j) {
		if m.script {
			paths = append(paths, m.path)
		}
	}
	for _, pin := range j.Pin {
		paths = append(paths, pin)
		walk(pin, func(path string) { paths = append(paths, path) })
	}
	return paths
}

// hashPack returns the digest that a pack is pinned by, or "" if it holds what no pack may.
func hashPack(dir string) string {
	b, err := bundle.Read(dir)
	if err != nil {
		return ""
	}
	return b.Digest()
}

// hashTree hashes a file, or the names and contents of all that a folder holds.
func hashTree(root string) string {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return hashFile(root)
	}
	h := sha256.New()
	walk(root, func(path string) { fmt.Fprintf(h, "%q %s\n", strings.TrimPrefix(path, root), hashFile(path)) })
	return hex.EncodeToString(h.Sum(nil))
}

func walk(root string, visit func(path string)) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, _ error) error {
		if name != "." {
			visit(filepath.Join(root, name))
		}
		return nil
	})
}

// hashFile returns "" for anything but a regular file that can be read.
func hashFile(path string) string {
	h := sha256.New()
	if !read(path, h, 1<<62) {
		return ""
	}
	return hex.EncodeToString(h.Sum(nil))
}

func isText(path string) bool {
	var head bytes.Buffer
	return read(path, &head, 512) && (bytes.HasPrefix(head.Bytes(), []byte("#!")) || bytes.IndexByte(head.Bytes(), 0) < 0)
}

func read(path string, w io.Writer, limit int64) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := disk.Open(path) // it may have become a FIFO
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = io.Copy(w, io.LimitReader(f, limit))
	return err == nil
}
