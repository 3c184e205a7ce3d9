// Package schemas holds the JSON Schema (draft-07) of each kind of recipe, for
// walle and for editors. It describes shapes only, and must not read or judge
// a recipe.
package schemas

import (
	"bytes"
	"embed"
	"encoding/json"
	"strings"
)

//go:embed *.json parts/*.json
var files embed.FS

// Kinds returns the kinds of recipe, as they are spelled after `kind:`.
func Kinds() []string {
	return []string{"Skill", "Automation", "Budget", "Provider", "Policy", "Settings"}
}

// Recipe returns the self-contained schema of a kind, whatever its case.
func Recipe(kind string) ([]byte, bool) {
	for _, known := range Kinds() {
		if !strings.EqualFold(kind, known) {
			continue
		}
		var out bytes.Buffer
		if err := json.Indent(&out, assemble(strings.ToLower(known)), "", "  "); err != nil {
			panic("schemas: " + known + ": " + err.Error())
		}
		return out.Bytes(), true
	}
	return nil, false
}

// assemble returns a file with each member `"$include": "PART"` replaced by the
// members of parts/PART.json. Draft-07 cannot extend an object that refuses
// unknown keys, so `$ref` would leave every kind to list the shared keys again.
func assemble(name string) []byte {
	rest, err := files.ReadFile(name + ".json")
	if err != nil {
		panic("schemas: " + err.Error())
	}
	var out []byte
	for {
		before, after, found := bytes.Cut(rest, []byte(`"$include": "`))
		out = append(out, before...)
		if !found {
			return out
		}
		var part []byte
		part, rest, _ = bytes.Cut(after, []byte(`"`))
		object := bytes.TrimSpace(assemble("parts/" + string(part)))
		out = append(out, object[1:len(object)-1]...)
	}
}
