package codexhealth

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/walle/walle/internal/testenv"
)

const rolloutName = "sessions/2027/01/03/rollout-2027-01-03T03-00-00-" + thread + ".jsonl"

func (m *machine) rollout(id string) string {
	return m.write(rolloutName, `{"type":"session_meta","payload":{"id":"`+id+`"}}`+"\n{}\n")
}

func (m *machine) database(name, id, rollout string) string {
	m.t.Helper()
	path := m.write(name, "")
	check(m.t, exec.Command("sqlite3", path, "PRAGMA journal_mode=WAL;"+
		"CREATE TABLE threads (id TEXT PRIMARY KEY, rollout_path TEXT NOT NULL);"+
		"INSERT INTO threads VALUES ('"+id+"', '"+rollout+"')").Run())
	return path
}

func TestResume(t *testing.T) {
	testenv.Need(t, "sqlite3")
	const db = "state_5.sqlite"
	for name, c := range map[string]struct {
		make  func(*machine) (database string)
		notes []string
	}{
		"sound":     {func(m *machine) string { return m.database(db, thread, m.rollout(thread)) }, []string{"agree"}},
		"no row":    {func(m *machine) string { return m.database(db, "other", m.rollout(thread)) }, []string{"has no such thread"}},
		"no file":   {func(m *machine) string { return m.database(db, thread, "/gone") }, []string{"no rollout file"}},
		"not its":   {func(m *machine) string { return m.database(db, thread, m.rollout("other")) }, []string{`belongs to thread "other"`}},
		"cut short": {func(m *machine) string { return m.database(db, thread, m.write(rolloutName, `{"ty`)) }, []string{"does not start with"}},
		"another file": {func(m *machine) string {
			m.rollout(thread)
			return m.database(db, thread, m.write("other.jsonl", ""))
		}, []string{"points to another rollout file"}},
		"compressed": {func(m *machine) string {
			m.write(rolloutName+".zst", "")
			return m.database(db, thread, filepath.Join(m.home, rolloutName))
		}, []string{"agree"}},
		"corrupt": {func(m *machine) string {
			m.rollout(thread)
			return m.write(db, "these bytes are no database")
		}, []string{"unverified: cannot read state_5.sqlite"}},
		"newest schema": {func(m *machine) string {
			m.database(db, "other", "")
			return m.database("state_10.sqlite", thread, m.rollout(thread))
		}, []string{"agree"}},
		"sqlite_home": {func(m *machine) string {
			m.write("config.toml", "sqlite_home = 'db'")
			return m.database("db/"+db, thread, m.rollout(thread))
		}, []string{"agree"}},
		"no database": {func(m *machine) string { return m.rollout(thread) }, []string{"unverified: there is no state database"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Resume = thread
			path := c.make(m)
			before := read(t, path)
			wantNotes(t, m.launch(""), c.notes...)
			if read(t, path) != before {
				t.Errorf("%s was changed", path)
			}
		})
	}
}

func TestResumeWithoutSQLite(t *testing.T) {
	m := newMachine(t)
	m.Resume = thread
	m.Env = append(m.Env, "PATH="+t.TempDir())
	path := m.rollout(thread)
	wantNotes(t, m.launch(""), "unverified: install sqlite3")
	check(t, os.Remove(path))
	wantNotes(t, m.launch(""), "no rollout file", "unverified: install sqlite3")
}

func TestResumeThatBeganANewThread(t *testing.T) {
	m := newMachine(t)
	m.Resume = "it's-a-name"
	wantNotes(t, m.launch(""), "not a thread id", "began a new thread, "+thread)
	wantNotes(t, m.finish(m.prepare(), "", ""), "not a thread id")
}
