package proc

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const markerName = "WALLE_MARKER"

// NewMarker returns a value for Command.Marker that no other process carries.
func NewMarker() string { return rand.Text() }

// runMarker has a suffix of fixed length, so that one Run's never starts another's.
func runMarker(marker string) string {
	if marker == "" {
		marker = NewMarker()
	}
	return marker + "." + rand.Text()[:12]
}

// environment gives each name once, since programs differ on which of two they read.
func environment(c Command, marker string) []string {
	env := c.Env
	if env == nil {
		env = os.Environ()
	}
	env = append(slices.Clip(env), markerName+"="+marker)
	if filepath.IsAbs(c.Dir) {
		env = append(env, "PWD="+c.Dir)
	}
	seen := make(map[string]bool, len(env))
	unique := make([]string, 0, len(env))
	for _, entry := range slices.Backward(env) {
		if name, _, _ := strings.Cut(entry, "="); !seen[name] {
			seen[name] = true
			unique = append(unique, entry)
		}
	}
	slices.Reverse(unique)
	return unique
}

func getenv(env []string, name string) (string, bool) {
	prefix := name + "="
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, prefix); ok {
			return value, true
		}
	}
	return "", false
}
