package provider

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/provider/fault"
	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func codex() cli {
	return cli{
		name: "codex", npm: "@openai/codex",
		prepare: prepareCodex, hopeless: codexHopeless,
		state:     func(env environ.Env) []string { return []string{CodexHome(env, "")} },
		noSession: "no rollout found",
		// Codex has set words for a route's failures, and passes on the server's for a bad request.
		unknown: run.TaskFailed,
	}
}

func prepareCodex(r Request) (launch, error) {
	env := r.environment()
	if name := r.Route.Provider.APIKeyEnv; name != "" {
		env = append(env, codexKey+"="+env.Get(name))
	}
	args := slices.Concat([]string{
		"exec", "--json", "--skip-git-repo-check", "--model", r.Route.Model,
		"--disable", "unbounded_connection_retries",
		"-c", "analytics.enabled=false", "-c", `approval_policy="never"`,
	}, r.Args, codexServer(r.Route.Provider, env), codexTools(r)) // the last wins, so Args cannot send a key elsewhere
	if r.Resume != "" {
		args = append(args, "resume", r.Resume)
	}
	rollout := &journal{
		root: filepath.Join(CodexHome(env, r.Dir), "sessions"), parse: stream.CodexRollout,
		pattern: func(session string) string { return "*/*/*/rollout-*-" + session + ".jsonl" },
	}
	return launch{append(args, "-"), env, rollout}, os.MkdirAll(CodexHome(env, r.Dir), 0o700)
}

const codexKey = "CODEX_API_KEY"

// codexServer points Codex at the Provider's base_url. Without one, the server is
// whichever the user's own settings choose.
func codexServer(p spec.Provider, env environ.Env) []string {
	url := cmp.Or(p.BaseURL, p.Env["OPENAI_BASE_URL"])
	if url == "" {
		return nil
	}
	server := fmt.Sprintf(`name="walle",base_url=%s,wire_api="responses",request_max_retries=0,stream_max_retries=0`, TOMLString(url))
	if p.APIKeyEnv == "" && p.Env["OPENAI_API_KEY"] != "" {
		server += `,env_key="OPENAI_API_KEY"`
	} else if env.Get(codexKey) != "" {
		server += `,env_key="` + codexKey + `"`
	}
	return []string{"-c", `model_provider="walle"`, "-c", "model_providers.walle={" + server + "}"}
}

// codexHopeless stands in for retry settings, which Codex takes only for a server
// that it is told about. Trouble with a WebSocket is left to Codex, which falls
// back to HTTPS.
func codexHopeless(notice string) bool {
	if lower := strings.ToLower(notice); strings.Contains(lower, "websocket") || strings.Contains(lower, "ws://") || strings.Contains(lower, "wss://") {
		return false
	}
	class := fault.Classify(0, notice)
	return class.OfRoute() && class != run.Network && class != run.Timeout
}

// codexTools sets what Codex has switches for. It cannot limit commands or paths,
// so those rules rest on the hook.
func codexTools(r Request) []string {
	// Its sandbox cannot start inside Landlock, and then no command runs, not even to read.
	args := []string{"--sandbox", "danger-full-access"}
	if r.Plan && !r.ReadOnly || r.Question {
		args = []string{"--sandbox", "read-only"}
	}
	rules := r.Grant()
	if !hook.Offers(rules, "WebSearch") {
		args = append(args, "-c", `web_search="disabled"`) // it runs at the vendor, past any hook
	}
	if !hook.Offers(rules, "Bash") && !hook.Offers(rules, "Read") { // it reads files through the shell
		args = append(args, "--disable", "shell_tool")
	}
	switch {
	case r.Question:
		return append(args, codexHook(blockScript("answer without tools"))...)
	case r.Hook != nil:
		return append(args, codexHook(hookScript(r.Hook))...)
	}
	return args
}

// codexHook turns the trust check off, because Codex silently skips a hook that it
// does not trust. Trust by hash would fail open on the day that the hash changed.
func codexHook(script string) []string {
	return []string{"--enable", "hooks", "--dangerously-bypass-hook-trust", "-c", fmt.Sprintf(
		`hooks.PreToolUse=[{matcher="*",hooks=[{type="command",command=%s,timeout=%d}]}]`, TOMLString(script), int(hookTimeout.Seconds()))}
}

// TOMLString quotes s for Codex's settings, whose escapes are not Go's.
func TOMLString(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r < ' ' || r == '"' || r == '\\' || r == 0x7f {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// CodexHome returns where a Codex that starts in dir keeps its settings and sessions.
func CodexHome(env environ.Env, dir string) string {
	home := cmp.Or(env.Get("CODEX_HOME"), filepath.Join(homeOf(env), ".codex"))
	if filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return filepath.Join(dir, home)
}
