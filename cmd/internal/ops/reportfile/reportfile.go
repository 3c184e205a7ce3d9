// Package reportfile keeps a report in a file that a person named. It replaces
// the file whole or not at all, and must not replace one that is anything else.
package reportfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

// A File is where one kind of report is kept.
type File struct {
	Path string
	kind string
}

// At returns the file at path, having checked that it is absent, empty, or a
// report of that kind. It changes nothing.
func At(path, kind string) (File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return File{}, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // so that a link and its target are one report
	}
	f := File{path, kind}
	_, err = f.Read(new(struct{}))
	return f, err
}

// Read decodes the report, if there is one yet.
func (f File) Read(report any) (found bool, err error) {
	switch info, err := os.Stat(f.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, fmt.Errorf("%s is not a plain file\n  hint: name one with --report", f.Path)
	}
	text, err := os.ReadFile(f.Path)
	if err != nil || len(text) == 0 {
		return false, err
	}
	var head struct {
		Kind string `json:"kind"`
	}
	if json.Unmarshal(text, &head) != nil || head.Kind != f.kind || json.Unmarshal(text, report) != nil {
		return false, fmt.Errorf("%s is not the report of a %s, and is left as it is\n  hint: name another file with --report", f.Path, f.kind)
	}
	return true, nil
}

// Write replaces the report, durably.
func (f File) Write(report any) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(f.Path), 0o700), disk.Replace(f.Path, append(text, '\n'), 0o600))
	}
	if err != nil {
		return fmt.Errorf("cannot write the report %s: %w", f.Path, err)
	}
	return nil
}

// Publish replaces a text report that other users' programs read. The file must be
// absent or empty, or start with prefix as every such report does.
func Publish(path, prefix string, text []byte) error {
	path = disk.Resolve(path)
	if info, err := os.Stat(path); err == nil {
		var old []byte
		if info.Mode().IsRegular() {
			old, err = os.ReadFile(path)
		}
		if err != nil || !info.Mode().IsRegular() || len(old) > 0 && !bytes.HasPrefix(old, []byte(prefix)) {
			return fmt.Errorf("%s is not such a report, and is left as it is\n  hint: name another file", path)
		}
	}
	if err := disk.Replace(path, text, 0o644); err != nil {
		return fmt.Errorf("cannot write the report %s: %w", path, err)
	}
	return nil
}
