package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/setup/crontab"
)

// saveCrontab backs up and replaces a crontab that has changed, and adds the backup to a list.
func saveCrontab(ctx context.Context, home string, old, table crontab.Table, backups []string) (_ []string, err error) {
	if slices.Equal(old, table) {
		return backups, nil
	}
	if len(old) > 0 {
		if backups, err = backUp(home, "crontab", old.String(), backups); err != nil {
			return backups, err
		}
	}
	return backups, table.Save(ctx)
}

func backUp(home, path, text string, backups []string) ([]string, error) {
	dir, pattern, err := backupPlace(home, path)
	if err != nil {
		return backups, err
	}
	f, err := os.CreateTemp(dir, pattern)
	if err == nil {
		_, err = f.WriteString(text)
		err = errors.Join(err, f.Sync(), f.Close())
	}
	if err != nil {
		return backups, fmt.Errorf("cannot back up %s: %w", path, err)
	}
	return append(backups, f.Name()), nil
}

// backupPlace returns a folder, and a pattern for a name in it that sorts by time.
func backupPlace(home, path string) (dir, pattern string, err error) {
	dir = filepath.Join(home, "backups")
	return dir, filepath.Base(path) + time.Now().UTC().Format("-20060102T150405Z-*"), os.MkdirAll(dir, 0o700)
}
