package spec

import "time"

// A Policy tells the approval gate which of an agent's tool calls wait for a person.
// The zero Policy approves all that is not on the built-in blocklist. It survives a
// trip through JSON.
type Policy struct {
	File string `json:"file,omitempty"` // empty when no recipe holds a Policy

	// Problems is why the Policy is invalid. An invalid Policy must approve nothing,
	// and its other fields mean nothing.
	Problems []Problem `json:"problems,omitempty"`

	Escalate bool `json:"escalate,omitempty"` // what no rule allows waits for a person

	// These are rules, in the syntax of Claude Code's permissions.
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
	Block []string `json:"block,omitempty"` // added to the blocklist

	Unblock   []string `json:"unblock,omitempty"` // ids of the built-in entries that are off
	Verifier  Verifier `json:"verifier,omitzero"`
	Rescue    []Route  `json:"rescue,omitempty"` // asked about prompts that were missed on screen
	Telemetry Address  `json:"telemetry,omitzero"`
}

// A Verifier gives a second opinion on a call. At most one of Routes and Command is
// set, and with neither there is no verifier.
type Verifier struct {
	Routes  []Route       `json:"routes,omitempty"`
	Command Command       `json:"command,omitzero"` // runs in the folder of the Policy's file
	Timeout time.Duration `json:"timeout,omitempty"`
}
