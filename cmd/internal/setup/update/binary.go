package update

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/proc"
)

// A Binary is a program's file, as it was when it was found.
type Binary struct {
	Path string // with no links in it, so that a link to it stays one
	info fs.FileInfo
}

// Self finds the file that this process was started from.
func Self() (Binary, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return Binary{}, fmt.Errorf("cannot find walle's own file: %w", err)
	}
	running, err := proc.Executable()
	if err != nil {
		return Binary{}, err
	}
	info, err := os.Stat(running)
	return Binary{path, info}, err
}

// Replaceable says why b is not walle's to replace, if it is not.
func (b Binary) Replaceable(ctx context.Context) error {
	if owner := b.owner(ctx); owner != "" {
		return fmt.Errorf("%s belongs to %s\n  hint: update it with the package manager that installed it", b.Path, owner)
	}
	if err := unix.Access(filepath.Dir(b.Path), unix.W_OK); err != nil {
		return fmt.Errorf("cannot write in %s: %w\n  hint: update as the user who installed walle, or keep it in a folder of your own", filepath.Dir(b.Path), err)
	}
	return nil
}

// owner names the package manager whose file b is, if any.
func (b Binary) owner(ctx context.Context) string {
	knows := func(query ...string) bool {
		result, err := proc.Run(ctx, proc.Command{Argv: append(query, b.Path), Timeout: 30 * time.Second})
		return err == nil && result.OK()
	}
	conda, _ := fs.Glob(os.DirFS(filepath.Dir(filepath.Dir(b.Path))), "conda-meta/walle-[0-9]*.json")
	switch {
	case strings.HasPrefix(b.Path, "/nix/store/"):
		return "Nix"
	case strings.HasPrefix(b.Path, "/snap/"), strings.HasPrefix(b.Path, "/var/lib/snapd/"):
		return "snap"
	case strings.Contains(b.Path, "/Cellar/"), strings.Contains(b.Path, "/Caskroom/"):
		return "Homebrew"
	case len(conda) > 0:
		return "conda"
	case knows("dpkg-query", "--search"):
		return "dpkg"
	case knows("rpm", "--query", "--file"):
		return "rpm"
	}
	return ""
}
