package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

// maxFaults bounds the work on a file that was never meant as a recipe.
const maxFaults = 50

// A site is a node with the schema that it broke.
type site struct {
	node   *document.Node
	schema *jsonschema.Schema
	keyed  *jsonschema.Schema // that of the nearest key, which has the description and examples
}

func explain(root *document.Node, s *jsonschema.Schema, failure *jsonschema.ValidationError) []document.Fault {
	failures := leaves(nil, failure)
	// The validator's order is random. Missing keys go last, because a fault
	// nearby, such as that key misspelt, makes them not worth a mention.
	slices.SortFunc(failures, func(a, b *jsonschema.ValidationError) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.InstanceLocation, b.InstanceLocation),
			cmp.Compare(a.KeywordLocation, b.KeywordLocation))
	})
	var faults []document.Fault
	for _, f := range failures[:min(len(failures), maxFaults)] {
		faults = append(faults, locate(root, s, f.InstanceLocation).faults(f.KeywordLocation)...)
	}
	return faults
}

func rank(f *jsonschema.ValidationError) int {
	if path.Base(f.KeywordLocation) == "required" {
		return 1
	}
	return 0
}

func leaves(found []*jsonschema.ValidationError, f *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(f.Causes) == 0 {
		return append(found, f)
	}
	for _, cause := range f.Causes {
		found = leaves(found, cause)
	}
	return found
}

// locate follows a JSON pointer through the document and the schema together.
func locate(root *document.Node, s *jsonschema.Schema, pointer string) site {
	at := site{root, s, s}
	for _, step := range strings.Split(pointer, "/")[1:] {
		if allows(at.schema, "array") {
			i, _ := strconv.Atoi(step)
			at.node, at.schema = at.node.Items()[i], itemSchema(at.schema)
			continue
		}
		key, _ := url.PathUnescape(step)
		key = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
		below := keySchema(at.schema, key)
		at = site{at.node.Get(key), below, below}
	}
	return at
}

func (at site) faults(keywordPointer string) []document.Fault {
	switch parent, keyword := path.Split(keywordPointer); {
	case path.Base(parent) == "propertyNames":
		return []document.Fault{at.badKey()}
	case keyword == "additionalProperties":
		return at.unknownKeys()
	case keyword == "required":
		return at.missingKeys()
	default:
		return []document.Fault{at.node.Fault(at.badValue(keyword))}
	}
}

func (at site) unknownKeys() []document.Fault {
	var faults []document.Fault
	for _, entry := range at.node.Entries() {
		ignored := len(at.schema.PatternProperties) > 0 && strings.HasPrefix(entry.Key, "x-")
		if ignored || at.schema.Properties[entry.Key] != nil || len(faults) == maxFaults {
			continue
		}
		faults = append(faults, entry.Fault("unknown key "+document.Quote(entry.Key)+at.within(), at.keyHint(entry.Key)))
	}
	return faults
}

func (at site) keyHint(key string) string {
	known := knownKeys(at.schema)
	if at.node.Path() != "" {
		if len(known) == 0 {
			return "remove it"
		}
		if kind := Owner(key); kind != "" && strings.EqualFold(kind, at.node.Key) {
			return fmt.Sprintf("it cannot be written inline; put it in a `kind: %s` recipe, and give that one's name here", kind)
		}
		return name.Hint(key, known, "the keys here are "+join(known, "and"))
	}
	for _, parent := range known {
		if at.schema.Properties[parent].Properties[key] != nil {
			return fmt.Sprintf("indent it under %q", parent)
		}
	}
	if key == "command" && slices.Contains(known, "run") { // likelier than a Provider's key gone astray
		return `did you mean "run"?`
	}
	if kind := Owner(key); kind != "" {
		return fmt.Sprintf("it is a key of `kind: %s`, not of `kind: %s`", kind, at.schema.Title)
	}
	return name.Hint(key, known, fmt.Sprintf("`walle schema %s` lists the keys", at.schema.Title))
}

func (at site) missingKeys() []document.Fault {
	var faults []document.Fault
	for _, key := range at.schema.Required {
		if at.node.Get(key) == nil && !at.node.Faulty {
			faults = append(faults, at.node.Fault(fmt.Sprintf("missing key %q%s", key, at.within()),
				"add it; "+example(key, at.schema.Properties[key])))
		}
	}
	return faults
}

func (at site) within() string {
	if where := at.node.Path(); where != "" {
		return " in " + where
	}
	return ""
}
