// Package recipes holds the example recipes, for `walle init` to copy.
package recipes

import "embed"

// Examples has a YAML file for each.
//
//go:embed *.yaml
var Examples embed.FS
