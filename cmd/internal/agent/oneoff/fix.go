package oneoff

// A FixJob is a one-off repair. Its JSON is a recipe.
type FixJob struct {
	Kind        string           `json:"kind"`
	Name        string           `json:"name"`
	Shell       string           `json:"shell,omitempty"`
	Budget      string           `json:"budget,omitempty"`
	Timeout     string           `json:"timeout,omitempty"`
	Workspace   FixWorkspace     `json:"workspace"`
	Permissions *TaskPermissions `json:"permissions,omitempty"`
	Fix         FixKeys          `json:"fix"`
}

// A FixWorkspace is the commit that a fix starts from.
type FixWorkspace struct {
	Mode string `json:"mode"`
	Path string `json:"path"`
	Ref  string `json:"ref"`
}

// FixKeys are those of a recipe's `fix`.
type FixKeys struct {
	Verify      string     `json:"verify"`
	Models      []string   `json:"models,omitempty"`
	Hook        string     `json:"fix_hook,omitempty"`
	Setup       string     `json:"setup,omitempty"`
	Dir         string     `json:"dir,omitempty"`
	JUnit       string     `json:"junit,omitempty"`
	Criteria    string     `json:"criteria,omitempty"`
	Scope       []string   `json:"scope,omitempty"`
	Protect     []string   `json:"protect,omitzero"`
	MaxAttempts *int       `json:"max_attempts,omitempty"`
	MaxLines    *int       `json:"max_lines,omitempty"`
	MaxFiles    *int       `json:"max_files,omitempty"`
	Tracks      []FixTrack `json:"tracks,omitempty"`
	Sender      string     `json:"sender,omitempty"`
	Receiver    string     `json:"receiver,omitempty"`
}

// A FixTrack is one of a fix's tracks.
type FixTrack struct {
	Name   string `json:"name"`
	Verify string `json:"verify"`
}
