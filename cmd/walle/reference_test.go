package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/walle/walle/schemas"
)

var rewrite = flag.Bool("update", false, "rewrite docs/reference.md")

func TestReference(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceHead)
	fmt.Fprint(&page, "```text\n")
	writeFlags(&page, commonFlags())
	fmt.Fprint(&page, "```\n")
	referCommands(&page, "walle", allCommands())
	page.WriteString(recipesHead)
	seen := map[string]bool{}
	for _, kind := range schemas.Kinds() {
		text, _ := schemas.Recipe(kind)
		var s schema
		if err := yaml.Unmarshal(text, &s); err != nil { // as YAML, which keeps the keys in order
			t.Fatal(err)
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s\n\n| Key | Default | Meaning |\n|---|---|---|\n", kind, s.Description)
		s.referKeys(t, &page, "", seen)
	}
	if *rewrite {
		if err := os.WriteFile("../../docs/reference.md", []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readDoc(t, "docs/reference.md") != page.String() {
		t.Error("docs/reference.md is out of date; run: go test ./cmd/walle -run TestReference -update")
	}
}

const referenceHead = `# Reference

This page is generated from the help text and the schemas.

## What stays the same

A later release removes and changes none of these: commands, flags, exit codes, JSON fields, [HTTP routes](api.md), recipe keys, variables, metrics, and the names that the Go packages outside ` + "`internal`" + ` export. It also reads the state that an earlier one stored.

It may add to any of them. So ignore JSON fields that you do not know, expect new values of a state, reason or type, and name the fields in a Go struct literal. Text for people may change: tables, messages, hints, and JSON fields that hold a sentence.

## Commands

Flags work before or after arguments. Results go to stdout, and progress and errors to stderr. In JSON, times are RFC 3339 in UTC, an unknown value is null, and a list never is. A command that fails before it has a result prints no object.

| Exit code | Meaning |
|---|---|
| 0 | done |
| 1 | the thing asked for failed, or needs a person |
| 2 | bad usage, or an invalid recipe |
| 3 | refused, for want of a confirmation, or because an expectation was not met |

Every command takes:

`

const recipesHead = `
## Recipes

A duration is written like 90s, 15 min, 1h30m or 2d. A command is a shell string or a list of arguments. A key that means the same in two kinds is listed under the first.
`

func referCommands(page *strings.Builder, parent string, commands []command) {
	for _, c := range commands {
		path := parent + " " + c.name
		fmt.Fprintf(page, "\n### %s\n\n```text\n", path)
		writeCommand(page, path, c)
		fmt.Fprint(page, "```\n")
		referCommands(page, path, c.subs)
	}
}

type schema struct {
	Description string
	Default     yaml.Node
	Properties  yaml.Node
	Items       *schema
	Each        yaml.Node `yaml:"additionalProperties"`
}

func (s schema) referKeys(t *testing.T, page *strings.Builder, prefix string, seen map[string]bool) {
	decode := func(n *yaml.Node) (inner schema) {
		if err := n.Decode(&inner); err != nil {
			t.Fatal(err)
		}
		return inner
	}
	for pair := s.Properties.Content; len(pair) >= 2; pair = pair[2:] {
		key, inner := prefix+pair[0].Value, decode(pair[1])
		row := fmt.Sprintf("| `%s` | %s | %s |\n", key, shown(inner.Default), strings.ReplaceAll(inner.Description, "|", `\|`))
		if !seen[row] {
			seen[row] = true
			page.WriteString(row)
		}
		if key != "defaults" { // they are the job's own keys
			inner.referKeys(t, page, key+".", seen)
		}
	}
	if s.Items != nil {
		s.Items.referKeys(t, page, prefix, seen)
	}
	if s.Each.Kind == yaml.MappingNode {
		decode(&s.Each).referKeys(t, page, prefix+"NAME.", seen)
	}
}

func shown(n yaml.Node) string {
	var items []string
	for _, item := range n.Content {
		items = append(items, shown(*item))
	}
	return n.Value + strings.Join(items, ", ")
}
