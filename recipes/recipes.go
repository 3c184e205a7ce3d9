// Package recipes holds the example recipes, for `walle init` to copy.
package recipes

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml
var examples embed.FS

// Examples returns a folder with a YAML file for each example. Their names and
// contents may differ from release to release.
func Examples() fs.FS { return examples }
