package memory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

// signature is how walle knows a catalog for its own, so it must never change.
const signature = "<!-- walle rewrites this file."

const heading = signature + " To take an entry out: walle memory reject ID -->\n\n# Failure catalog\n"

// CatalogPath returns the file for the claims that no server took.
func CatalogPath(l *ledger.Ledger, s spec.Settings) string {
	return cmp.Or(s.Memory.Catalog, filepath.Join(l.Store.Dir(), "failure-catalog.md"))
}

// writeCatalog makes no file until it has an entry.
func writeCatalog(path string, claims []Claim) error {
	claims = slices.DeleteFunc(claims, func(c Claim) bool { return !c.State.Trusted() || c.Filing.Place != File })
	text := render(claims)
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	switch ours := bytes.HasPrefix(old, []byte(signature)); {
	case !ours && len(claims) == 0, bytes.Equal(old, text):
		return nil
	case !ours && len(bytes.TrimSpace(old)) > 0:
		return fmt.Errorf("%s was not written by walle, and is left alone; move it, or name another file as memory.catalog in Settings", path)
	case err == nil:
		err = replace(disk.Resolve(path), text)
	}
	if err != nil {
		return fmt.Errorf("cannot write the catalog %s: %w", path, err)
	}
	return nil
}

func render(claims []Claim) []byte {
	text := []byte(heading)
	for _, c := range slices.Backward(claims) { // oldest first, so that a new entry is an added one in a diff
		text = fmt.Appendf(text, "\n## %s %s\n\n", c.Category, c.ID)
		for _, field := range [][2]string{
			{"Root cause", c.RootCause}, {"Prevention", c.Prevention}, {"Context", c.Context},
			{"Domain", c.Domain}, {"Project", c.Project}, {"State", string(c.State)}, {"Note", c.Note},
		} {
			if field[1] != "" {
				text = fmt.Appendf(text, "- %s: %s\n", field[0], field[1])
			}
		}
	}
	return text
}

// replace leaves the old text or the new, and keeps a mode that a person chose.
func replace(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return disk.Replace(path, text, mode)
}
