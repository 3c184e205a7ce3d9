package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/walle/walle/spec/internal/document"
)

// Empty returns a Set with no recipes, which has the default Settings and the
// built-in Providers. The folder need not exist.
func Empty(dir string) *Set {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return load(dir, nil, nil)
}

// OneOff loads one Automation, in YAML or JSON, as if it were the file
// one-off.yaml in dir, with the Set's defaults, Budgets and Providers. The job
// does not join the Set. An error gives each problem and its hint, but no place.
func (s *Set) OneOff(dir string, recipe []byte) (*Job, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot find the job's folder: %w", err)
	}
	docs, err := document.Parse(asYAML(recipe))
	if err != nil {
		return nil, fmt.Errorf("cannot read the recipe: %w", err)
	}
	if len(docs) != 1 {
		return nil, fmt.Errorf("the recipe holds %d documents; give exactly one", len(docs))
	}
	r := newRecipe(filepath.Join(dir, "one-off.yaml"), docs[0])
	if r.kind != kindAutomation && !docs[0].Broken {
		return nil, errors.New("the recipe is not an Automation; give it `kind: Automation`")
	}
	f := s.folder
	if f == nil { // the Set was not loaded, but built by hand
		f = newFolder(s.Settings, nil)
	}
	job := f.job(r)
	if len(r.problems) > 0 {
		return nil, placeless(r.problems)
	}
	return job, nil
}

// asYAML escapes the few characters that a JSON string may hold as they are,
// and that YAML refuses or takes for the end of a line.
func asYAML(recipe []byte) string {
	if !json.Valid(recipe) {
		return string(recipe)
	}
	var text strings.Builder
	for _, r := range string(recipe) {
		if 0x7f <= r && r <= 0x9f || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func placeless(problems []Problem) error {
	sortProblems(problems)
	lines := make([]string, len(problems))
	for i, p := range problems {
		lines[i] = p.Message + "\n  hint: " + p.Hint
	}
	return errors.New(strings.Join(lines, "\n"))
}
