package spec

import "time"

// An Agent is how a job's prompts are carried out.
type Agent struct {
	Routes     []Route       `json:"routes"`              // at least one, in order of preference
	Strict     bool          `json:"strict,omitempty"`    // never leave the first route
	Plan       bool          `json:"plan,omitempty"`      // read-only
	Continued  bool          `json:"continued,omitempty"` // resume the job's previous conversation
	StallAfter time.Duration `json:"stall_after"`         // how long a worker may be silent
	Policy     Policy        `json:"policy,omitzero"`     // the folder's, which judges its tool calls
}

// A Route is one model of one provider.
type Route struct {
	Provider Provider `json:"provider"`
	Model    string   `json:"model"`
}

// String returns the route as recipes write it: provider/model.
func (r Route) String() string { return r.Provider.Name + "/" + r.Model }

// A Provider is a way to reach models.
type Provider struct {
	Name      string            `json:"name"`
	Type      ProviderType      `json:"type"`
	Command   Command           `json:"command,omitzero"` // for a CLI, always an Argv: its program and any leading arguments
	Dir       string            `json:"dir,omitempty"`    // of its recipe; empty if it is built in
	BaseURL   string            `json:"base_url,omitempty"`
	APIKeyEnv string            `json:"api_key_env,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Prices    map[string]Price  `json:"prices,omitempty"`       // by model; "*" is any other
	Health    LaunchHealth      `json:"launch_health,omitzero"` // for a codex-cli
}

// A ProviderType is a kind of Provider.
type ProviderType string

// The values of a Provider's `type`. The last two can only answer a question.
const (
	ClaudeCLI       ProviderType = "claude-cli"
	CodexCLI        ProviderType = "codex-cli"
	GeminiCLI       ProviderType = "gemini-cli"
	CommandProvider ProviderType = "command"
	AnthropicAPI    ProviderType = "anthropic"
	OpenAIAPI       ProviderType = "openai"
)

// A Price is in US dollars for a million tokens.
type Price struct {
	_ [0]func() // not comparable, so that it can gain any field

	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// LaunchHealth is what walle does around each launch of Codex.
type LaunchHealth struct {
	_ [0]func() // not comparable, so that it can gain any field

	RepairSkills   bool `json:"repair_skills,omitempty"`
	StripOpenAIEnv bool `json:"strip_openai_env,omitempty"`
	MCPCooldown    bool `json:"mcp_cooldown,omitempty"`
	CheckResume    bool `json:"check_resume,omitempty"`
	ForceHTTPS     bool `json:"force_https,omitempty"` // the only one that is off by default
}
