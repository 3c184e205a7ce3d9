// Package settings reads and edits a recipe folder's Settings, and keeps secrets
// in env files rather than in recipes. It must leave all else in both as it is.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/internal/envfile"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec"
)

// Edit changes the Settings of a folder, and creates them if it has none.
func Edit(dir string, edits ...recipefile.Edit) error {
	file, err := open(dir)
	if err != nil {
		return err
	}
	doc, err := file.OfKind("Settings")
	if err == nil {
		err = doc.Overlay(edits...)
	}
	if err != nil {
		return err
	}
	return file.Save()
}

func open(dir string) (*recipefile.File, error) {
	set, err := spec.Load(dir, nil)
	if err != nil {
		return nil, err
	}
	if set.Settings.File != "" {
		return recipefile.Open(dir, set.Settings.File)
	}
	for _, source := range set.Sources {
		for _, p := range set.Problems {
			if source.Shared && p.File == source.Path { // a second Settings would be no help
				return nil, fmt.Errorf("cannot add to the Settings: %w\n  hint: %s", p, p.Hint)
			}
		}
	}
	path := func(stem string) string { return filepath.Join(dir, stem+".yaml") }
	free := name.Unique("settings", func(stem string) bool { return disk.Exists(path(stem)) })
	return recipefile.New(path(free), "kind: Settings\n"), nil
}

// Default returns what the Settings' defaults give a job's key, or nil.
func Default(s spec.Settings, key string) *recipefile.Value {
	defaults, err := recipefile.New("", s.Defaults).At(1)
	if err != nil {
		return nil // there are none
	}
	return defaults.Get(key)
}

// Keep gives a variable a value in an env file, which it creates for its owner's eyes only.
func Keep(path, name, value string) error {
	if vars, err := envfile.Read(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if was, ok := vars[name]; ok && was == value {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	line := name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(value) + "\"\n"
	if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	// The last value of a name wins, so no line of the user's need be touched.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Sync(), f.Close())
}

// Portable writes a path under the home folder with a tilde, as a recipe may.
func Portable(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if rest, ok := strings.CutPrefix(path, home+"/"); ok {
			return "~/" + rest
		}
	}
	return path
}
