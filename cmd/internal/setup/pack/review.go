package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/setup/signature"
	"github.com/walle/walle/spec"
)

// A Review is a pack that was fetched and found fit to install. It holds the bytes
// that it describes, so its source may change without effect.
type Review struct {
	Pack   Pack
	Pin    Pin
	Signer *signature.Key // nil if it is not signed
	Files  []Change
	Jobs   []*spec.Job // their paths mean nothing

	files bundle.Bundle
}

// A Change is what installing does to one file.
type Change struct {
	Path       string `json:"path"`
	Change     string `json:"change"` // added, changed, removed or same
	Size       int    `json:"size"`
	Executable bool   `json:"executable"`
}

const whatIsARecipe = "a file is read as a recipe if it ends in .yaml or .yml, and no part of its path starts with . or _"

// An InvalidError lists what is wrong with a pack's recipes.
type InvalidError []spec.Problem

func (e InvalidError) Error() string {
	return "the pack is refused:\n" + words.Visible(job.Describe(e)) + "\n" + whatIsARecipe
}

// Fetch reads a pack from its origin, and checks it against the recipes that it would join.
func (p Pack) Fetch(ctx context.Context, from Origin, set *spec.Set) (*Review, error) {
	if from.isFolder() && disk.Inside(from.Source, set.Dir) {
		return nil, fmt.Errorf("%s holds your recipe folder\n  hint: give the pack a folder of its own", from.Source)
	}
	files, commit, err := from.fetch(ctx)
	if err != nil {
		return nil, err
	}
	r := &Review{Pack: p, Pin: Pin{Version: pinVersion, Origin: from, Commit: commit, Digest: files.Digest()}, files: files}
	if r.Signer, err = signer(files); err != nil {
		return nil, err
	} else if r.Signer != nil {
		r.Pin.Signer = r.Signer.String()
	}
	was, _ := bundle.Read(p.Dir()) // if it cannot be read, all of it is replaced
	r.Files = changes(was, files)
	r.Jobs, err = p.rehearse(files, set)
	return r, err
}

// Current reports whether installing would change none of the pack's bytes, nor where it comes from.
func (r *Review) Current() bool {
	pin, _ := r.Pack.Pin()
	_, err := r.Pack.Verify()
	return err == nil && pin.Digest == r.Pin.Digest && pin.Origin == r.Pin.Origin
}

func changes(was, now bundle.Bundle) (all []Change) {
	for _, f := range now {
		c := Change{f.Path, "same", len(f.Data), f.Executable}
		if old, found := was.Find(f.Path); !found {
			c.Change = "added"
		} else if old.Executable != f.Executable || !bytes.Equal(old.Data, f.Data) {
			c.Change = "changed"
		}
		all = append(all, c)
	}
	for _, f := range was {
		if _, found := now.Find(f.Path); !found {
			all = append(all, Change{f.Path, "removed", len(f.Data), f.Executable})
		}
	}
	return all
}

// rehearse loads a private copy of the files with the real loader, and returns their jobs.
func (p Pack) rehearse(files bundle.Bundle, set *spec.Set) ([]*spec.Job, error) {
	temp, err := os.MkdirTemp("", "walle-pack-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	if temp, err = filepath.Abs(temp); err != nil {
		return nil, err
	}
	staged := Pack(filepath.Join(temp, p.Name()))
	if err := errors.Join(os.Mkdir(staged.Dir(), 0o700), files.Write(staged.Dir())); err != nil {
		return nil, err
	}
	with := set.WithPack(staged.Dir())
	problems := slices.DeleteFunc(with.Problems, func(found spec.Problem) bool {
		return slices.ContainsFunc(set.Problems, func(old spec.Problem) bool { return old.File == found.File && old.Line == found.Line })
	})
	if len(problems) == 0 {
		// Without the user's defaults, whose commands are theirs to place.
		problems = escapes(staged.Jobs(spec.Empty(filepath.Join(temp, ".none")).WithPack(staged.Dir())))
	}
	for i, found := range problems {
		local := strings.NewReplacer(temp+"/", "").Replace
		problems[i] = spec.Problem{File: local(found.File), Line: found.Line, Message: local(found.Message), Hint: local(found.Hint)}
	}
	if len(problems) > 0 {
		return nil, InvalidError(problems)
	}
	if jobs := staged.Jobs(with); len(jobs) > 0 {
		return jobs, nil
	}
	return nil, errors.New("the pack has no jobs\n  hint: " + whatIsARecipe)
}
