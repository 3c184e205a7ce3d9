// Package starter fills a recipe folder with the examples. It never overwrites a
// recipe, and never makes a valid folder invalid.
package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/recipes"
	"github.com/walle/walle/schemas"
	"github.com/walle/walle/spec"
)

const schemaFolder = ".schemas"

// A Result lists the recipes that were written, and those that stood in their place.
type Result struct {
	Recipes string   `json:"recipes"`
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
}

// Write puts the examples in dir, and beside them the schemas that they point editors at.
func Write(dir string) (Result, error) {
	result := Result{Recipes: dir, Written: []string{}, Kept: []string{}}
	if err := writeSchemas(filepath.Join(dir, schemaFolder)); err != nil {
		return result, err
	}
	existing, err := spec.Load(dir, nil)
	if err != nil {
		return result, err
	}
	examples, _ := fs.Glob(recipes.Examples(), "*.yaml")
	for _, name := range examples {
		text, _ := fs.ReadFile(recipes.Examples(), name) // it is embedded
		head := struct{ Kind string }{"Skill"}
		_ = yaml.Unmarshal(text, &head)
		if rival := rivalOf(existing, head.Kind, strings.TrimSuffix(name, ".yaml")); rival != "" {
			result.Kept = append(result.Kept, rival)
			continue
		}
		path := filepath.Join(dir, name)
		err := recipefile.New(path, fmt.Sprintf("# yaml-language-server: $schema=%s/%s\n%s", schemaFolder, schemaFile(head.Kind), text)).Save()
		switch {
		case errors.Is(err, fs.ErrExist):
			result.Kept = append(result.Kept, path)
		case err != nil:
			return result, err
		default:
			result.Written = append(result.Written, path)
		}
	}
	return result, nil
}

// rivalOf returns the file that already defines what an example would.
func rivalOf(set *spec.Set, kind, name string) string {
	if kind == "Settings" {
		return set.Settings.File
	}
	if j := set.Job(name); j != nil {
		return j.File
	}
	return ""
}

func writeSchemas(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for _, kind := range schemas.Kinds() {
		if schema, _ := schemas.Recipe(kind); err == nil {
			err = os.WriteFile(filepath.Join(dir, schemaFile(kind)), schema, 0o644)
		}
	}
	return err
}

func schemaFile(kind string) string { return strings.ToLower(kind) + ".json" }
