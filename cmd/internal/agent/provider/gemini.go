package provider

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/toolrule"
)

func gemini() cli {
	return cli{
		name: "gemini", npm: "@google/gemini-cli",
		prepare: prepareGemini, login: geminiLogin, status: geminiStatus,
		state:     func(env environ.Env) []string { return []string{geminiFolder(env)} },
		noSession: "Error resuming session", unknown: run.ProviderUnavailable,
	}
}

func prepareGemini(r Request) (launch, error) {
	env := connect(r.environment(), r.Route.Provider, "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY")
	own := geminiFolder(env)
	home, err := geminiHome(r, env)
	if err != nil {
		return launch{}, err
	}
	// Only this mode offers the shell without a person, and its plan mode lets the model leave at will.
	args := []string{"--output-format", "stream-json", "--skip-trust", "--approval-mode", "yolo", "--model", r.Route.Model}
	if rules := r.Grant(); rules != nil {
		policy := filepath.Join(home, "walle.toml")
		err = os.WriteFile(policy, []byte(geminiPolicy(rules)), 0o600)
		args = append(args, "--policy", policy, "--policy", filepath.Join(own, "policies"))
	}
	if r.Resume != "" {
		args = append(args, "--resume", r.Resume)
	}
	chat := &journal{
		root: filepath.Join(own, "tmp"), parse: stream.GeminiChat,
		pattern: func(session string) string { return "*/chats/session-*-" + session[:min(8, len(session))] + ".jsonl" },
	}
	return launch{append(args, r.Args...), append(env, "GEMINI_CLI_HOME="+home), chat}, err
}

// geminiPolicy takes away the tools that rules do not offer. Paths and domains rest on the hook.
func geminiPolicy(rules []string) string {
	var b strings.Builder
	add := func(tool, decision string, priority int, more string) {
		fmt.Fprintf(&b, "[[rule]]\ntoolName = %q\ndecision = %q\npriority = %d\n%s\n", tool, decision, priority, more)
	}
	const first = 999
	if len(rules) == 0 {
		add("*", "deny", first, "")
	}
	for _, tool := range []string{
		"run_shell_command", "write_file", "replace", "read_file", "read_many_files", "list_directory", "glob", "grep_search",
		"web_fetch", "google_web_search", "invoke_agent", "activate_skill", "enter_plan_mode",
	} {
		if !hook.Offers(rules, toolrule.ToolName(tool)) {
			add(tool, "deny", first, "")
		}
	}
	if !usesMCP(rules) {
		add("mcp_*", "deny", first, "")
	}
	// These come last, so that they allow nothing that the user's own policies deny.
	if prefixes := commandPrefixes(rules); prefixes != nil {
		add("run_shell_command", "allow", 1, "commandPrefix = ["+strings.Join(prefixes, ", ")+"]\nallowRedirection = true\n")
		add("run_shell_command", "deny", 0, "")
	}
	return b.String()
}

// commandPrefixes returns, as TOML, how the commands that rules allow must start,
// or nil if prefixes cannot say that.
func commandPrefixes(rules []string) (prefixes []string) {
	for _, text := range rules {
		rule, err := toolrule.Parse(text)
		if err != nil || rule.Tool != "Bash" {
			continue
		}
		prefix := strings.TrimSuffix(rule.Pattern, " *")
		if prefix == "" || strings.Contains(prefix, "*") {
			return nil
		}
		prefixes = append(prefixes, TOMLString(prefix))
	}
	if prefixes == nil {
		return nil
	}
	return append(prefixes, `"cd"`)
}

// geminiStatus undoes the way that Gemini CLI exits with an HTTP status, modulo 256.
func geminiStatus(exitCode int) int {
	const notSignedIn = 41
	switch status := exitCode + 256; {
	case exitCode == notSignedIn:
		return http.StatusUnauthorized
	case status >= http.StatusBadRequest && status <= http.StatusGatewayTimeout:
		return status
	}
	return 0
}

func geminiUserHome(env environ.Env) string { return cmp.Or(env.Get("GEMINI_CLI_HOME"), homeOf(env)) }

func geminiFolder(env environ.Env) string { return filepath.Join(geminiUserHome(env), ".gemini") }

func geminiLogin(env environ.Env) time.Time {
	var file struct {
		Expires   int64   `json:"expiry_date"`
		Renewable present `json:"refresh_token"`
	}
	if env.Get("GEMINI_API_KEY") != "" || readJSON(filepath.Join(geminiFolder(env), "oauth_creds.json"), &file) != nil || file.Renewable {
		return time.Time{}
	}
	return fromMillis(file.Expires)
}
