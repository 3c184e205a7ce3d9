package codexhealth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/proc"
)

const queryTimeout = 5 * time.Second

// checkResume only warns: the threads are Codex's, and so is their repair.
func (l *Launch) checkResume(ctx context.Context, c config) {
	id := l.request.Resume
	if !isThreadID(id) {
		l.notef("resume of %q is unverified: it is not a thread id, and Codex begins a new thread for a name that it does not know", id)
		return
	}
	rollout, rolloutErr := findRollout(l.home, id)
	if rolloutErr != nil {
		l.notef("resume of %s may fail: %v", id, rolloutErr)
	}
	recorded, err := l.recordedRollout(ctx, c)
	switch {
	case err != nil:
		l.notef("resume of %s is unverified: %v", id, err)
	case recorded == "":
		l.notef("resume of %s may fail: Codex's state database has no such thread", id)
	case rollout != "" && !disk.Same(recorded, rollout) && !disk.Same(recorded+".zst", rollout):
		l.notef("resume of %s may fail: Codex's state database points to another rollout file, %s", id, recorded)
	case rolloutErr == nil:
		l.notef("resume of %s: its rollout file and Codex's state database agree", id)
	}
}

func (l *Launch) noteNewThread(session string) {
	if asked := l.request.Resume; asked != "" && session != "" && !strings.EqualFold(session, asked) {
		l.notef("Codex was to resume %s but began a new thread, %s, without the earlier conversation", asked, session)
	}
}

// isThreadID accepts only a UUID's characters, which are safe in a glob and in SQL.
func isThreadID(id string) bool {
	return len(id) == 36 && strings.Trim(id, "0123456789abcdef-") == ""
}

// findRollout returns the file named for a thread, even if it is the wrong one inside.
func findRollout(home, id string) (string, error) {
	for _, pattern := range []string{"sessions/*/*/*/rollout-*-%s.jsonl", "sessions/*/*/*/rollout-*-%s.jsonl.zst"} {
		if names, _ := fs.Glob(os.DirFS(home), fmt.Sprintf(pattern, id)); len(names) > 0 {
			path := filepath.Join(home, names[len(names)-1])
			return path, checkRollout(path, id)
		}
	}
	return "", fmt.Errorf("it has no rollout file under %s", filepath.Join(home, "sessions"))
}

// checkRollout takes a compressed file at its name.
func checkRollout(path, id string) error {
	if strings.HasSuffix(path, ".zst") {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("its rollout file cannot be read: %w", cause(err))
	}
	defer f.Close()
	var first struct {
		Type    string
		Payload struct{ ID string }
	}
	if json.NewDecoder(io.LimitReader(f, maxFile)).Decode(&first) != nil || first.Type != "session_meta" {
		return errors.New("its rollout file does not start with a thread's metadata")
	}
	if first.Payload.ID != id {
		return fmt.Errorf("its rollout file belongs to thread %q", first.Payload.ID)
	}
	return nil
}

// recordedRollout returns the thread's rollout path in Codex's state database,
// or "" if it has no row.
func (l *Launch) recordedRollout(ctx context.Context, c config) (string, error) {
	r := l.request
	sqlite, err := proc.LookPath("sqlite3", r.Dir, r.Env)
	if err != nil {
		return "", errors.New("install sqlite3 to have Codex's state database checked")
	}
	db, err := stateDatabase(l.sqliteHome(c))
	if err != nil {
		return "", err
	}
	var stdout, stderr strings.Builder
	result, err := r.Exec(ctx, proc.Command{
		// An empty -init keeps a ~/.sqliterc from changing the output.
		Argv: []string{sqlite, "-readonly", "-batch", "-init", os.DevNull, "-cmd", ".timeout 2000", db,
			"SELECT substr(rollout_path, 1, 4096) FROM threads WHERE id = '" + r.Resume + "' LIMIT 1"},
		Env: l.Env, Stdout: &stdout, Stderr: &stderr, Timeout: queryTimeout,
	})
	if err != nil {
		return "", fmt.Errorf("cannot run sqlite3: %w", err)
	}
	if !result.OK() {
		return "", fmt.Errorf("cannot read %s: %s", filepath.Base(db), cmp.Or(stderr.String(), result.String()))
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

func (l *Launch) sqliteHome(c config) string {
	if c.SQLiteHome != "" {
		return resolve(l.home, c.SQLiteHome)
	}
	if dir := l.request.getenv("CODEX_SQLITE_HOME"); dir != "" {
		return resolve(l.request.Dir, dir)
	}
	return l.home
}

// stateDatabase returns the newest state_N.sqlite, as N grows with Codex's schema.
func stateDatabase(dir string) (string, error) {
	names, _ := fs.Glob(os.DirFS(dir), "state_*.sqlite")
	newest := -1
	for _, name := range names {
		var n int
		if _, err := fmt.Sscanf(name, "state_%d.sqlite", &n); err == nil {
			newest = max(newest, n)
		}
	}
	if newest < 0 {
		return "", fmt.Errorf("there is no state database in %s", dir)
	}
	return filepath.Join(dir, fmt.Sprintf("state_%d.sqlite", newest)), nil
}
