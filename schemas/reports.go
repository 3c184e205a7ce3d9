package schemas

import (
	"embed"
	"strings"
)

//go:embed reports/*.json
var reports embed.FS

// Reports returns the kinds of report, as they are spelled in a report's `kind`.
func Reports() []string { return []string{"matrix", "soak"} }

// Report returns the schema of a kind of report, whatever its case. It allows
// unknown keys, since later releases may add some.
func Report(kind string) ([]byte, bool) {
	schema, err := reports.ReadFile("reports/" + strings.ToLower(kind) + ".json")
	return schema, err == nil
}
