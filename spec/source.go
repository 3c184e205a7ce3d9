package spec

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/walle/walle/internal/textfile"
	"github.com/walle/walle/spec/internal/document"
)

// A source is a Source with what was found in it.
type source struct {
	Source
	listErr error // why a folder could not be listed
	gone    bool  // the file was deleted before it was read
	doubted bool  // it held the Settings, and an invalid recipe may have swallowed them
	recipes []*recipe
	pack    string  // the folder of the pack that it is in
	draft   *string // read in place of the file
}

func (s *source) read(fallback *Settings) {
	heldSettings := s.pack == "" && fallback != nil && within(s.Path, fallback.File)
	if s.Dir {
		if s.listErr != nil {
			s.refuse(kindUnknown, heldSettings, "cannot read the folder: "+s.listErr.Error(), "check its owner and permissions")
		}
		return
	}
	docs, err := s.documents()
	switch {
	case errors.Is(err, fs.ErrNotExist) && !isLink(s.Path):
		s.gone = true
	case err != nil:
		s.Shared = true
		s.refuse(kindSkill, heldSettings, "cannot read the file: "+err.Error(), readHint(err))
	default:
		s.identify(docs, heldSettings)
	}
	listed := make(map[string]bool)
	for _, r := range s.recipes {
		if s.pack != "" {
			r.joinPack(s.pack)
		}
		s.Shared = s.Shared || !r.isJob() || r.obscure || r.mayHidePolicy()
		if r.isJob() && !listed[r.name] {
			listed[r.name] = true
			s.Jobs = append(s.Jobs, r.name)
		}
	}
}

func (s *source) documents() ([]document.Document, error) {
	if s.draft != nil {
		return document.Parse(*s.draft)
	}
	text, err := textfile.Read(s.Path)
	if err != nil {
		return nil, err
	}
	return document.Parse(text)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func readHint(err error) string {
	switch {
	case errors.Is(err, document.ErrBomb):
		return "use fewer aliases of aliases, and none inside its own anchor"
	case errors.Is(err, textfile.ErrTooLarge):
		return `split it up, or start its name with "_" if it is not a recipe`
	case errors.Is(err, textfile.ErrNotRegular):
		return `replace it with a plain file, or start its name with "_" if it is not a recipe`
	case errors.Is(err, fs.ErrNotExist):
		return "it is a link to nothing; restore the target or remove the link"
	}
	return "check its owner and permissions, and where it leads if it is a link"
}

// refuse stands one invalid recipe in for all that the source may hold.
func (s *source) refuse(kind string, heldSettings bool, message, hint string) {
	if heldSettings {
		kind = kindSettings
	}
	r := &recipe{file: s.Path, root: &document.Node{Line: 1, Faulty: true}, kind: kind, unread: true, obscure: true}
	r.report(document.Fault{Line: 1, Message: message, Hint: hint})
	r.findName()
	s.recipes = []*recipe{r}
}

func (s *source) identify(docs []document.Document, heldSettings bool) {
	for _, doc := range docs {
		s.recipes = append(s.recipes, newRecipe(s.Path, doc))
	}
	if !heldSettings || slices.ContainsFunc(s.recipes, func(r *recipe) bool { return r.kind == kindSettings }) {
		return
	}
	// Settings that are damaged past recognition are invalid, not deleted.
	if i := slices.IndexFunc(s.recipes, func(r *recipe) bool { return r.obscure }); i >= 0 {
		s.recipes[i].kind = kindSettings
	} else if slices.ContainsFunc(s.recipes, func(r *recipe) bool { return len(r.problems) > 0 }) {
		s.doubted, s.Shared = true, true
	}
}
