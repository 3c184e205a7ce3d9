package install

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
)

// TakeOver moves the state that a recipe folder left behind to where its state now
// belongs. Whatever is there already becomes a backup, whose path it returns.
func TakeOver(left, own *ledger.Ledger, home string) (backup string, err error) {
	for _, l := range []*ledger.Ledger{left, own} {
		names, err := l.Names()
		if err == nil {
			names, err = l.Running(names)
		}
		if err != nil {
			return "", fmt.Errorf("cannot tell whether jobs are running from the state in %s: %w", l.Store.Dir(), err)
		} else if len(names) > 0 {
			return "", fmt.Errorf("%s is running from the state in %s\n  hint: try again when it has finished", names[0], l.Store.Dir())
		}
	}
	to := own.Store.Dir()
	if disk.Exists(to) {
		if backup, err = setAside(to, home); err != nil {
			return "", err
		}
	}
	if err = os.MkdirAll(filepath.Dir(to), 0o700); err == nil {
		err = os.Rename(left.Store.Dir(), to)
	}
	if err != nil && backup != "" {
		_ = os.Rename(backup, to) // if this fails too, it is still among the backups
	}
	return backup, err
}

func setAside(path, home string) (string, error) {
	dir, pattern, err := backupPlace(home, path)
	if err == nil {
		dir, err = os.MkdirTemp(dir, pattern)
	}
	if err != nil {
		return "", err
	}
	backup := filepath.Join(dir, "state")
	return backup, os.Rename(path, backup)
}
