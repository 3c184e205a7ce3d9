package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/setup/crontab"
)

// AvoidTurnOfMinute waits out the seconds in which cron reads its tables and ticks
// start. A change made then might come before the one and after the other.
func AvoidTurnOfMinute(ctx context.Context, c clock.Clock) {
	const before, after = 5 * time.Second, 3 * time.Second
	now := c.Now()
	clock.Sleep(ctx, now.Add(before).Truncate(time.Minute).Add(after).Sub(now))
}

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

// run returns a program's output. A nil env is this process's.
func run(ctx context.Context, env []string, argv ...string) (string, error) {
	var out, said strings.Builder
	result, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: "/", Env: env, Stdout: &out, Stderr: &said, Timeout: time.Minute})
	if err == nil && !result.OK() {
		text := strings.TrimPrefix(strings.TrimSpace(said.String()), "walle: ")
		err = fmt.Errorf("%s: %s (%s)", filepath.Base(argv[0]), text, result)
	}
	return out.String(), err
}
