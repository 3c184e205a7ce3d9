package ledger

import (
	"path/filepath"
	"strconv"
)

// The files named here are local to a host, and are not records.

func (l *Ledger) path(parts ...string) string {
	return filepath.Join(append([]string{l.Store.Dir()}, parts...)...)
}

// place names a folder of records to people.
func (l *Ledger) place(folder string) string {
	if l.Fleet != nil {
		return "etcd"
	}
	return l.path(folder)
}

// RunFile returns the path of a file that is kept beside a run's record.
func (l *Ledger) RunFile(name string, n int, file string) string {
	return l.path("runs", name, strconv.Itoa(n), file)
}

// LogPath returns where a run's output is, if it printed any.
func (l *Ledger) LogPath(name string, n int) string { return l.RunFile(name, n, "output.log") }

// CheckpointPath returns where a run's checkpoint is.
func (l *Ledger) CheckpointPath(name string, n int) string {
	return l.RunFile(name, n, checkpointFile+".json")
}

// WorkspacePath returns where a run's own workspace goes.
func (l *Ledger) WorkspacePath(name string, n int) string {
	return l.path("workspaces", name, strconv.Itoa(n))
}

// TrackPath returns where one track of a job's fix has its worktree, while it works.
func (l *Ledger) TrackPath(name, track string) string {
	return l.path("workspaces", name, "track-"+track)
}

// WitnessPath returns the file that a run's processes keep locked while they live.
func (l *Ledger) WitnessPath(name string) string { return l.path("witness", name) }

// CachePath returns a file that is safe to delete at any time.
func (l *Ledger) CachePath(name string) string { return l.path("cache", name) }

// AuditPath returns the approval gate's log of its decisions.
func (l *Ledger) AuditPath() string { return l.path("audit", "gate.log") }

// TempPath returns a confined job's own temp folder.
func (l *Ledger) TempPath(name string) string { return l.path("tmp", name) }
