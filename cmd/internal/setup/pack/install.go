package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/bundle"
)

// instructGit has the user's repository carry each pack byte for byte, whatever its
// other rules say, and leave out what jobs write and what a crash leaves.
func instructGit(packs string) error {
	for name, text := range map[string]string{
		".gitignore":     "!*\n/.data/\n/.work-*/\n",
		".gitattributes": "* -text -filter -ident\n",
	} {
		if err := (bundle.Bundle{{Path: name, Data: []byte(text)}}).Write(packs); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Install writes the bytes that were reviewed, and their pin. The folder appears
// whole; a crash before the pin follows leaves a pack that cannot be accepted.
func (r *Review) Install() error {
	pin, _ := json.MarshalIndent(r.Pin, "", "  ") // a Pin always encodes
	return r.Pack.replace(func(work string) error {
		next, nextPin := filepath.Join(work, "next"), filepath.Join(work, "pin")
		if err := errors.Join(r.files.Write(next), os.WriteFile(nextPin, append(pin, '\n'), 0o644)); err != nil {
			return err
		}
		old := filepath.Join(work, "old")
		if err := unlessMissing(os.Rename(r.Pack.Dir(), old)); err != nil {
			return err
		}
		if err := os.Rename(next, r.Pack.Dir()); err != nil {
			return errors.Join(err, unlessMissing(os.Rename(old, r.Pack.Dir())))
		}
		return os.Rename(nextPin, r.Pack.pinPath())
	})
}

// Remove deletes the pack and its pin, but not what its jobs have written.
func (p Pack) Remove() error {
	return p.replace(func(work string) error {
		if err := unlessMissing(os.Rename(p.Dir(), filepath.Join(work, "old"))); err != nil {
			return err
		}
		return unlessMissing(os.Remove(p.pinPath()))
	})
}

// replace lends a folder that the loader skips, from which a rename reaches the pack.
func (p Pack) replace(change func(work string) error) error {
	packs := filepath.Dir(p.Dir())
	if err := os.MkdirAll(packs, 0o755); err != nil {
		return err
	}
	// The loader might reach the target by another path, and take its recipes for the user's own.
	if target, err := os.Readlink(packs); err == nil {
		return fmt.Errorf("%s is a link to %s\n  hint: make it a plain folder", packs, target)
	}
	if err := instructGit(packs); err != nil {
		return err
	}
	work, err := os.MkdirTemp(packs, ".work-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	return change(work)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
