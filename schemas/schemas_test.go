package schemas_test

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/walle/walle/schemas"
)

func compile(t *testing.T, kind string) *jsonschema.Schema {
	t.Helper()
	source, ok := schemas.Recipe(strings.ToUpper(kind))
	if !ok || strings.Contains(string(source), "$include") || strings.Contains(string(source), "$ref") {
		t.Fatalf("%s has no self-contained schema", kind)
	}
	c := jsonschema.NewCompiler()
	c.ExtractAnnotations = true
	if err := c.AddResource(kind, strings.NewReader(string(source))); err != nil {
		t.Fatal(err)
	}
	return c.MustCompile(kind)
}

func eachKey(s *jsonschema.Schema, path string, visit func(string, *jsonschema.Schema)) {
	for key, below := range s.Properties {
		visit(path+"."+key, below)
		eachKey(below, path+"."+key, visit)
	}
	for _, other := range []any{s.Items, s.AdditionalProperties} {
		if below, ok := other.(*jsonschema.Schema); ok {
			eachKey(below, path, visit)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	for _, kind := range schemas.Kinds() {
		eachKey(compile(t, kind), kind, func(path string, s *jsonschema.Schema) {
			if !strings.HasSuffix(s.Description, ".") {
				t.Errorf("%s has no description", path)
			}
			for _, sample := range append(s.Examples, s.Default) {
				if err := s.Validate(sample); sample != nil && err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
		})
	}
}

func TestUnknownKind(t *testing.T) {
	if _, ok := schemas.Recipe("parts/job"); ok {
		t.Error("a part passed for a kind")
	}
}
