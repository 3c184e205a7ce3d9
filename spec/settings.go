package spec

import "time"

// Settings apply to a whole recipe folder. They survive a trip through JSON,
// so that the last valid ones can be kept.
type Settings struct {
	File        string             `json:"file,omitempty"` // empty when no recipe holds Settings
	MaxParallel int                `json:"max_parallel"`
	Timezone    string             `json:"timezone,omitempty"`
	Defaults    string             `json:"defaults,omitempty"` // job keys, as YAML
	Retention   Retention          `json:"retention"`
	EnvFile     string             `json:"env_file,omitempty"`
	Heartbeat   Address            `json:"heartbeat,omitzero"`
	Channels    map[string]Channel `json:"channels,omitempty"`
	Memory      Memory             `json:"memory,omitzero"`
	Update      Update             `json:"update,omitzero"`
	Fleet       *Fleet             `json:"fleet,omitempty"`

	// PolicyFile is no setting. It is kept with them so that a Policy is still known
	// for one once its file cannot be read.
	PolicyFile string `json:"policy_file,omitempty"`

	StrictRouting bool     `json:"strict_routing,omitempty"`        // never leave the first route, unless a job says otherwise
	ProtectedMCP  []string `json:"protected_mcp_servers,omitempty"` // never disabled for failing
}

// Retention says how much history each job keeps.
type Retention struct {
	_ [0]func() // not comparable, so that it can gain any field

	Runs int `json:"runs"`
}

// Memory says where the catalog of root causes goes.
type Memory struct {
	Catalog    string     `json:"catalog,omitempty"` // a file; empty for the one in the state folder
	Crystalium Crystalium `json:"crystalium,omitzero"`
}

// Crystalium is a memory server that speaks MCP. If there is one, its Address or its Command is set.
type Crystalium struct {
	Address
	Command Command       `json:"command,omitzero"`
	Timeout time.Duration `json:"timeout,omitempty"`
}

// Update says where new releases of walle come from.
type Update struct {
	_ [0]func() // not comparable, so that it can gain any field

	Feed       string `json:"feed,omitempty"`       // empty for the one that walle was built with
	PublicKey  string `json:"public_key,omitempty"` // likewise
	Beta       bool   `json:"beta,omitempty"`       // prereleases count too
	CheckDaily bool   `json:"check_daily,omitempty"`
}

// An Address is a URL, given outright or by the variable that holds it.
type Address struct {
	_ [0]func() // not comparable, so that it can gain any field

	URL    string `json:"url,omitempty"`
	URLEnv string `json:"url_env,omitempty"`
}

// A Channel is a way to reach a person. One of Address, Command and Webhook is set.
type Channel struct {
	Address
	Command Command        `json:"command,omitzero"`
	Webhook *SignedWebhook `json:"webhook,omitempty"`
}

// A SignedWebhook is an HTTPS endpoint that receives signed alerts.
type SignedWebhook struct {
	_ [0]func() // not comparable, so that it can gain any field

	Address
	SecretEnv    string `json:"secret_env"`
	AllowPrivate bool   `json:"allow_private,omitempty"`
}
