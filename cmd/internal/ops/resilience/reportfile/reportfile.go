// Package reportfile keeps a report in a file that a person named. It replaces
// the file whole or not at all, and must not replace one that is anything else.
package reportfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
		err = f.replace(append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot write the report %s: %w", f.Path, err)
	}
	return nil
}

func (f File) replace(text []byte) error {
	dir := filepath.Dir(f.Path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(f.Path)+".")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(text)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), f.Path); err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		defer folder.Close()
		_ = folder.Sync() // where that is not offered, a power cut leaves the report before this one
	}
	return nil
}
