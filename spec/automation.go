package spec

import "time"

// A Trigger starts a job on an event. One of File, Page and Webhook is set.
type Trigger struct {
	_ [0]func() // not comparable, so that it can gain any field

	File    *Watch   `json:"file,omitempty"`
	Page    *Watch   `json:"page,omitempty"`
	Webhook *Webhook `json:"webhook,omitempty"`
}

// A Watch is a predicate over a file or a page. With none of Changed, Contains
// and Regex, the predicate is that the target exists.
type Watch struct {
	_ [0]func() // not comparable, so that it can gain any field

	Target   string        `json:"target"` // a path or a URL
	Changed  bool          `json:"changed,omitempty"`
	Contains string        `json:"contains,omitempty"`
	Regex    string        `json:"regex,omitempty"`
	Every    time.Duration `json:"every,omitempty"` // how often a page is fetched
	MaxBytes int64         `json:"max_bytes"`
}

// A Webhook is a trigger whose events are handed in from outside.
type Webhook struct {
	_ [0]func() // not comparable, so that it can gain any field

	SecretEnv string `json:"secret_env,omitempty"` // the variable whose value signs requests; with none, it takes nothing over HTTP
}

// A Budget bounds each run of a job. Its wall-clock ceiling is the job's Timeout.
type Budget struct {
	_ [0]func() // not comparable, so that it can gain any field

	Name           string  `json:"name,omitempty"` // empty when written inline
	MaxModelTokens int64   `json:"max_model_tokens"`
	MaxCostUSD     float64 `json:"max_cost_usd"`
	MaxActions     int     `json:"max_actions"`
	MaxRunsPerDay  int     `json:"max_runs_per_day"`
	MaxRetries     int     `json:"max_retries"`
	MaxTurns       int     `json:"max_turns"`     // 0 for no ceiling
	Pool           Pool    `json:"pool,omitzero"` // only a named Budget has one
}

// A Pool caps what all the jobs that name a Budget spend together, by the
// calendar of the Settings' time zone. Zero is no cap.
type Pool struct {
	_ [0]func() // not comparable, so that it can gain any field

	MaxCostUSDPerDay   float64 `json:"max_cost_usd_per_day,omitempty"`
	MaxCostUSDPerMonth float64 `json:"max_cost_usd_per_month,omitempty"`
}

// IsZero reports whether the pool caps nothing.
func (p Pool) IsZero() bool { return p.MaxCostUSDPerDay == 0 && p.MaxCostUSDPerMonth == 0 }

// A Workspace is where a job's phases and proofs run.
type Workspace struct {
	_ [0]func() // not comparable, so that it can gain any field

	Mode WorkspaceMode `json:"mode"`
	Path string        `json:"path,omitempty"` // the repository of a worktree, or what an isolated one starts as a copy of
	Ref  string        `json:"ref,omitempty"`  // what a worktree checks out
}

// A WorkspaceMode is a way to provide a Workspace.
type WorkspaceMode string

// The values of `workspace.mode`.
const (
	Current  WorkspaceMode = "current"
	Isolated WorkspaceMode = "isolated"
	Worktree WorkspaceMode = "worktree"
)

// Permissions is the authority that a job declares.
type Permissions struct {
	WriteRoots []string `json:"write_roots,omitzero"` // not nil, even if empty, when the job is confined
	Tools      []string `json:"tools,omitzero"`       // what an agent may call, in Claude Code's syntax; nil for anything
	Network    []string `json:"network,omitempty"`    // declared, not enforced
}
