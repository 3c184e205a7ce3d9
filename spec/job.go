package spec

import "time"

// A Job is one Skill or Automation with every default filled in. Its paths are
// absolute unless a field says otherwise, and it survives a trip through JSON.
type Job struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"` // Skill or Automation
	Description string `json:"description,omitempty"`
	File        string `json:"file"`            // of its recipe
	Line        int    `json:"line"`            // where in File that starts, from 1
	Pack        string `json:"pack,omitempty"`  // the folder of the pack that it is in
	Origin      Origin `json:"origin,omitzero"` // what its paths were resolved against

	// Problems is why the job is invalid. An invalid job must not run, and only
	// the fields above, After and Notify mean anything.
	Problems []Problem `json:"problems,omitempty"`

	Enabled    bool   `json:"enabled"`
	Deprecated string `json:"deprecated,omitempty"` // the reason or the successor

	// At most one of Schedule, After and Trigger is set. With none, the job
	// runs only by command.
	Schedule Schedule      `json:"schedule,omitzero"`
	After    string        `json:"after,omitempty"`
	Trigger  *Trigger      `json:"trigger,omitempty"`
	Jitter   time.Duration `json:"jitter,omitempty"`
	CatchUp  time.Duration `json:"catch_up"` // how old a missed slot may be: 0 for skip, Forever for once

	Hosts    []string `json:"hosts,omitempty"`     // the names of those that may run it; nil for any
	EachHost bool     `json:"each_host,omitempty"` // it runs on every one of them, and not on just one

	Phases      []Phase           `json:"phases"` // at least one; a plain `run` is a single phase
	Shell       string            `json:"shell"`
	Dir         string            `json:"dir"`
	Stdin       string            `json:"stdin,omitempty"` // the text itself
	Env         map[string]string `json:"env,omitempty"`
	EnvFile     string            `json:"env_file,omitempty"`
	Secrets     []string          `json:"secrets,omitempty"` // names of variables
	Requires    Requires          `json:"requires,omitzero"`
	When        Command           `json:"when,omitzero"`
	Timeout     time.Duration     `json:"timeout,omitempty"` // 0 for none
	OKExitCodes []int             `json:"ok_exit_codes"`

	Breaker        Breaker       `json:"breaker"`
	IfInterrupted  Interruption  `json:"if_interrupted"`
	RetryOnFailure int           `json:"retry_on_failure,omitempty"`
	StaleAfter     time.Duration `json:"stale_after,omitempty"`
	Lock           string        `json:"lock,omitempty"`
	KeepChildren   bool          `json:"keep_children,omitempty"`
	Notify         Notify        `json:"notify,omitzero"`

	RequireAcceptance bool        `json:"require_acceptance,omitempty"`
	Pin               []string    `json:"pin,omitempty"`
	Budget            *Budget     `json:"budget,omitempty"` // nil for a job without ceilings
	Workspace         Workspace   `json:"workspace"`
	Permissions       Permissions `json:"permissions,omitzero"`

	Agent *Agent `json:"agent,omitempty"` // set when some phase uses models
}

// Forever is the CatchUp of a job whose missed slots never grow too old.
const Forever time.Duration = 1<<63 - 1

// A Command is a shell script or an argument list, never both.
type Command struct {
	Script string   `json:"script,omitempty"`
	Argv   []string `json:"argv,omitempty"`
}

// IsZero reports whether there is no command.
func (c Command) IsZero() bool { return c.Script == "" && len(c.Argv) == 0 }

// A Phase is one step of a job.
type Phase struct {
	Name          string       `json:"name,omitempty"`
	When          Command      `json:"when,omitzero"` // the phase is skipped if this fails
	Run           Command      `json:"run,omitzero"`  // one of Run, Prompt and Fix is set
	Prompt        string       `json:"prompt,omitempty"`
	Fix           *Fix         `json:"fix,omitempty"`
	Proof         []Proof      `json:"proof,omitempty"`
	IfInterrupted Interruption `json:"if_interrupted"` // the job's, unless the phase sets its own
}

// usesModels reports whether the phase is carried out by the job's Agent.
func (p Phase) usesModels() bool { return p.Prompt != "" || p.Fix != nil && p.Fix.Hook.IsZero() }

// A Proof is evidence that a phase did its work. One of File, Command and HTTP is set.
type Proof struct {
	File     string  `json:"file,omitempty"` // a path or glob; a relative one starts in the run's workspace
	Command  Command `json:"command,omitzero"`
	HTTP     string  `json:"http,omitempty"`
	MinBytes int64   `json:"min_bytes,omitempty"` // for File
	Status   int     `json:"status,omitempty"`    // for HTTP; 0 means any 2xx
	Contains string  `json:"contains,omitempty"`  // for File and HTTP
}

// Requires lists what must be in place before a job can start.
type Requires struct {
	Commands []string  `json:"commands,omitempty"`
	Env      []string  `json:"env,omitempty"`
	Files    []string  `json:"files,omitempty"`
	Check    Command   `json:"check,omitzero"`
	Expires  time.Time `json:"expires,omitzero"`
}

// Breaker says how a failing job backs off, stops and is tried again.
type Breaker struct {
	Failures    int             `json:"failures"`
	Backoff     []time.Duration `json:"backoff"`
	Probes      []time.Duration `json:"probes"`
	KeepProbing time.Duration   `json:"keep_probing,omitempty"`
}

// An Interruption says what follows a run whose outcome is uncertain.
type Interruption string

// The values of `if_interrupted`.
const (
	Skip  Interruption = "skip"
	Rerun Interruption = "rerun"
	Ask   Interruption = "ask"
	Hold  Interruption = "hold"
)

// Notify narrows a job's alerts. A nil list means the default and an empty one means none.
type Notify struct {
	Channels []string `json:"channels,omitzero"`
	Events   []string `json:"events,omitzero"`
}
