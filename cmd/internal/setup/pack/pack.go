// Package pack copies other people's recipes into a recipe folder, pins them by
// their digest, and says who signed them. It must run nothing that a pack holds,
// and accept no job: a pack that is installed, signed and trusted still runs nothing.
package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/setup/signature"
	"github.com/walle/walle/spec"
)

const (
	pinSuffix  = ".pin.json"
	pinVersion = 1
	maxName    = 40
)

// A Pack is the path of a pack's folder, which need not exist.
type Pack string

// A Pin is what a person reviewed. It is kept beside the pack, where the pack cannot supply it.
type Pin struct {
	Version int `json:"version"`
	Origin
	Commit string `json:"commit,omitempty"`
	Digest string `json:"digest"`
	Signer string `json:"signer,omitempty"` // a whole public key, since an id proves nothing
}

// Named returns the pack of a name in a recipe folder. A name has no "_", which
// joins it to those of its jobs, so two packs' jobs never share a name.
func Named(recipes, name string) (Pack, error) {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-"
	if name == "" || len(name) > maxName || name[0] == '-' || strings.Trim(name, allowed) != "" {
		return "", fmt.Errorf("%q is not a name for a pack\n  hint: use up to %d of a-z, 0-9 and -", name, maxName)
	}
	return Pack(filepath.Join(recipes, spec.PacksFolder, name)), nil
}

// All returns the packs that have a folder or a pin, sorted by name.
func All(recipes string) ([]Pack, error) {
	dir := filepath.Join(recipes, spec.PacksFolder)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []Pack
	for _, e := range entries {
		name, isPin := strings.CutSuffix(e.Name(), pinSuffix)
		if (isPin || !e.Type().IsRegular()) && e.Name()[0] != '.' && e.Name()[0] != '_' {
			all = append(all, Pack(filepath.Join(dir, name)))
		}
	}
	slices.Sort(all)
	return slices.Compact(all), err
}

// Problems reports each pack in a recipe folder that is not as it was pinned.
func Problems(recipes string) (problems []spec.Problem) {
	all, _ := All(recipes) // the loader reports a folder that cannot be listed
	for _, p := range all {
		if _, err := p.Verify(); err != nil {
			cause, hint := words.SplitHint(err)
			problems = append(problems, spec.Problem{File: p.pinPath(), Line: 1, Message: cause, Hint: hint})
		}
	}
	return problems
}

// Name returns the pack's name.
func (p Pack) Name() string { return filepath.Base(p.Dir()) }

// Dir returns the pack's folder.
func (p Pack) Dir() string { return string(p) }

func (p Pack) pinPath() string { return p.Dir() + pinSuffix }

// Exists reports whether the pack has a folder or a pin.
func (p Pack) Exists() bool { return disk.Exists(p.Dir()) || disk.Exists(p.pinPath()) }

// Pin reads the pack's pin.
func (p Pack) Pin() (pin Pin, err error) {
	text, err := os.ReadFile(p.pinPath())
	if err == nil {
		err = json.Unmarshal(text, &pin)
	}
	switch {
	case err == nil && pin.Version > pinVersion:
		return Pin{}, fmt.Errorf("the pack %s was pinned by a newer walle\n  hint: update walle", p.Name())
	case err == nil && (pin.Version < 1 || len(pin.Digest) != len(bundle.Bundle{}.Digest())):
		err = errors.New("it has no version or no digest")
	}
	if err != nil {
		return Pin{}, fmt.Errorf("the pack %s has no pin that can be read: %w\n  hint: restore %s, or `walle pack rm %[1]s` and add it again", p.Name(), err, p.pinPath())
	}
	return pin, nil
}

// Verify fails unless the pack's files are the pinned ones. It returns who signed them, or nil.
func (p Pack) Verify() (*signature.Key, error) {
	pin, err := p.Pin()
	if err != nil {
		return nil, err
	}
	files, err := bundle.Read(p.Dir())
	if err == nil && files.Digest() == pin.Digest {
		return signer(files)
	}
	cause := fmt.Sprintf("its digest is %.12s, not %.12s", files.Digest(), pin.Digest)
	if err != nil {
		cause, _, _ = strings.Cut(err.Error(), "\n")
	}
	return nil, fmt.Errorf("the pack %s has changed since it was reviewed: %s\n  hint: `walle pack update %[1]s` shows the difference from its source, and restores it", p.Name(), cause)
}

// Jobs returns the pack's jobs in a Set.
func (p Pack) Jobs(set *spec.Set) []*spec.Job {
	return slices.DeleteFunc(slices.Clone(set.Jobs), func(j *spec.Job) bool { return j.Pack != p.Dir() })
}
