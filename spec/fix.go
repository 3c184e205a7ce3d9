package spec

// A Fix is a phase that repairs a failing check, in the job's worktree.
type Fix struct {
	Check
	Hook  Command `json:"fix_hook,omitzero"` // what changes the code; with none, the job's models do
	Setup Command `json:"setup,omitzero"`    // run once in each worktree
	Dir   string  `json:"dir,omitempty"`     // where in the worktree commands run; relative

	MaxAttempts int      `json:"max_attempts"` // for each track
	MaxLines    int      `json:"max_lines"`
	MaxFiles    int      `json:"max_files"`
	Protect     []string `json:"protect,omitzero"` // globs; nil for the tests

	Tracks []Track `json:"tracks,omitempty"`

	Sender   string `json:"sender"` // of an escalation's envelope
	Receiver string `json:"receiver"`
}

// A Check is what a fix must make pass, and what it may change for that.
type Check struct {
	Verify   Command  `json:"verify"`
	JUnit    string   `json:"junit,omitempty"` // a report that Verify writes; relative
	Criteria string   `json:"criteria,omitempty"`
	Scope    []string `json:"scope,omitempty"` // globs; nil for any file
}

// A Track is a part of a Fix that is repaired beside the others.
type Track struct {
	Name string `json:"name"`
	Check
}
