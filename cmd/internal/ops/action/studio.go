package action

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/cmd/internal/setup/studio"
)

// SaveRecipe writes a draft to its file, if it is valid and the file is as it was opened.
func SaveRecipe(s *site.Site, d view.Draft) error {
	opened, err := d.Open(s)
	if err != nil {
		return err
	}
	if d.Digest == "" && d.Template == "" {
		return site.Usagef("digest must be that of the recipe as you opened it\n  hint: GET /api/studio/jobs/%s has it", d.Name)
	}
	preview, _ := opened.Apply(d.Changes)
	return save(opened.File, d.Digest, preview.Problems)
}

// SavePolicy is SaveRecipe for the Policy, whose file it creates if there is none.
func SavePolicy(s *site.Site, d view.PolicyDraft) error {
	opened, err := studio.OpenPolicy(s.Set)
	if err != nil {
		return err
	}
	return save(opened.File, d.Digest, opened.Apply(d.Default, d.Changes).Problems)
}

func save(f *recipefile.File, digest string, problems []studio.Problem) error {
	conflict := fmt.Errorf("%s %w, so nothing was saved\n  hint: open it again, and look at what changed", f.Path, recipefile.ErrConflict)
	if digest != f.Digest {
		return conflict
	}
	if len(problems) > 0 {
		p := problems[0]
		if p.Line != nil {
			p.Message = fmt.Sprintf("%s:%d: %s", p.File, *p.Line, p.Message)
		}
		return site.Usagef("nothing was saved: %s\n  hint: %s", p.Message, p.Hint)
	}
	err := f.Save()
	if errors.Is(err, recipefile.ErrConflict) || errors.Is(err, fs.ErrExist) {
		return conflict
	}
	return err
}
