package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/schemas"
)

func schemaCommand() command {
	return command{
		name: "schema", args: "KIND", summary: "print the JSON Schema of a kind of recipe or report", json: true,
		example: "walle schema skill > skill.json",
		run: func(c *call) error {
			schema, ok := schemas.Recipe(c.arg())
			if !ok {
				schema, ok = schemas.Report(c.arg())
			}
			if !ok {
				return site.Usagef("there is no kind %q\n  hint: the kinds are %s; those of reports are %s",
					c.arg(), strings.Join(schemas.Kinds(), ", "), strings.Join(schemas.Reports(), ", "))
			}
			_, err := fmt.Printf("%s\n", bytes.TrimSpace(schema))
			return err
		},
	}
}
