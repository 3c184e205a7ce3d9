package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/run"
)

func claude() cli {
	return cli{
		name: "claude", npm: "@anthropic-ai/claude-code",
		prepare: prepareClaude, state: claudeState, login: claudeLogin,
		noSession: "No conversation found", unknown: run.ProviderUnavailable,
	}
}

func prepareClaude(r Request) (launch, error) {
	env := r.environment("CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_TMPDIR="+r.Temp)
	env = connect(env, r.Route.Provider, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")
	env = env.Without("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE") // either turns hooks off

	// The settings are an argument because the agent could rewrite a file.
	settings, err := json.Marshal(claudeSettingsFor(r))
	args := slices.Concat([]string{"-p"}, claudeTools(r), []string{
		"--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--model", r.Route.Model, "--settings", string(settings),
	})
	if r.Resume != "" {
		args = append(args, "--resume", r.Resume)
	}
	return launch{args: append(args, r.Args...), env: env}, err
}

type claudeSettings struct {
	DisableAllHooks bool `json:"disableAllHooks"` // false, whatever the user's or the project's say
	Hooks           struct {
		PreToolUse        []hookGroup `json:",omitempty"`
		PermissionRequest []hookGroup `json:",omitempty"`
	} `json:"hooks"`
}

// A hookGroup is a hook in the settings of Claude Code or Gemini CLI.
type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"` // in the CLI's own unit
}

func claudeSettingsFor(r Request) (s claudeSettings) {
	always := func(script string) []hookGroup {
		return []hookGroup{{"*", []hookCommand{{Type: "command", Command: script, Timeout: int64(hookTimeout.Seconds())}}}}
	}
	if r.Hook != nil {
		s.Hooks.PreToolUse = always(hookScript(r.Hook))
	}
	// A hook answers the prompts, where a mode could skip them: it works for root too,
	// and whatever turns hooks off then takes the permission away along with the check.
	if r.Grant() == nil {
		s.Hooks.PermissionRequest = always(`echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'`)
	}
	return s
}

func claudeTools(r Request) []string {
	rules := r.Grant()
	if rules == nil {
		return []string{"--permission-mode", "default"}
	}
	var builtIn []string
	for _, tool := range append(hook.Tools(rules), "Glob", "Grep", "Write") {
		if !strings.HasPrefix(tool, "mcp__") && hook.Offers(rules, tool) && !slices.Contains(builtIn, tool) {
			builtIn = append(builtIn, tool)
		}
	}
	args := []string{"--permission-mode", "dontAsk", "--tools", strings.Join(builtIn, ",")}
	if !usesMCP(rules) {
		args = append(args, "--strict-mcp-config")
	}
	if len(rules) > 0 {
		args = append(append(args, "--allowedTools"), rules...)
	}
	return args
}

func claudeHome(env environ.Env) string {
	return cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(homeOf(env), ".claude"))
}

// claudeState has ~/.claude.json only if it exists, or it would be made a folder.
func claudeState(env environ.Env) []string {
	paths := []string{claudeHome(env)}
	config := filepath.Join(homeOf(env), ".claude.json")
	if _, err := os.Stat(config); err == nil && env.Get("CLAUDE_CONFIG_DIR") == "" {
		paths = append(paths, config)
	}
	return paths
}

func claudeLogin(env environ.Env) time.Time {
	var file struct {
		Login struct {
			Expires        int64   `json:"expiresAt"`
			Renewable      present `json:"refreshToken"`
			RenewableUntil int64   `json:"refreshTokenExpiresAt"`
		} `json:"claudeAiOauth"`
	}
	if env.Get("ANTHROPIC_API_KEY")+env.Get("ANTHROPIC_AUTH_TOKEN")+env.Get("CLAUDE_CODE_OAUTH_TOKEN") != "" ||
		readJSON(filepath.Join(claudeHome(env), ".credentials.json"), &file) != nil {
		return time.Time{}
	}
	if file.Login.Renewable {
		return fromMillis(file.Login.RenewableUntil)
	}
	return fromMillis(file.Login.Expires)
}

// Fragment reports whether a line of output is a piece of a message that follows
// whole. Pieces are asked for only to meter a response as it comes, and must stay
// out of the log: a secret that is split between two could not be masked.
func Fragment(line []byte) bool {
	return bytes.Contains(line, []byte(`"type":"content_block_delta"`)) && bytes.Contains(line, []byte(`"type":"stream_event"`))
}
