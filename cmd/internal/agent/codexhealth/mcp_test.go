package codexhealth

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/environ"
)

const (
	servers = `[mcp_servers]
slack = {url = "http://127.0.0.1:1/mcp?token=hush", startup_timeout_sec = 2.5}
docs = {url = "http://127.0.0.1:1/docs"}
"a.b" = {url = "http://127.0.0.1:1/ab"}
needed = {url = "http://127.0.0.1:1/needed", required = true}
wall-e = {url = "http://127.0.0.1:1/wall-e"}
local = {command = "false"}
`
	slackOff = "mcp_servers.slack.enabled=false"
)

func unavailable(names ...string) (stderr string) {
	for _, name := range names {
		stderr += fmt.Sprintf("2026-12-25T12:23:05.915830Z  WARN codex_mcp_startup: MCP server unavailable server_name=%q reason=\"initialization failed\"\n", name)
	}
	return stderr
}

func pending(name string) string {
	return strings.Replace(unavailable(name), "initialization failed", "startup still pending; omitted from this turn", 1)
}

func retrying(name string) string {
	return "WARN mcp.request:start_server_task{server_name=" + name + "}: codex_rmcp_client::rmcp_client::streamable_http_retry: " +
		"streamable HTTP MCP initialize failed with a retryable error; retrying attempt=1\n"
}

func machineWithServers(t *testing.T) *machine {
	m := newMachine(t)
	m.write("config.toml", servers)
	return m
}

func TestCooldownGrowsAndClears(t *testing.T) {
	m := machineWithServers(t)
	for _, cooldown := range []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, time.Hour} {
		l := m.prepare()
		wantOverrides(t, l)
		wantNotes(t, m.finish(l, thread, unavailable("slack")), `"slack" failed to start; later launches leave it out`)

		m.wait(cooldown - time.Second)
		l = m.prepare()
		wantOverrides(t, l, slackOff)
		wantNotes(t, m.finish(l, thread, ""), `"slack" is disabled for this launch`)
		m.wait(cooldown/10 + time.Second) // the most jitter; the skip added nothing
	}
	if m.finish(m.prepare(), "", ""); len(m.Memory.Servers) != 1 {
		t.Error("a launch that began no thread cleared the breaker")
	}
	if m.launch(""); len(m.Memory.Servers) != 0 {
		t.Errorf("after a good launch: %+v", m.Memory.Servers)
	}
	if read(t, filepath.Join(m.home, "config.toml")) != servers {
		t.Error("the config was edited")
	}
}

func TestOnlyOptionalRemoteServersAreDisabled(t *testing.T) {
	m := machineWithServers(t)
	m.Protected = []string{"docs"}
	wantNotes(t, m.launch(unavailable("a.b", "docs", "local", "needed", "plugin", "slack", "wall-e")),
		"leave it out", "stays enabled", "stays enabled", "stays enabled", "stays enabled", "leave it out", "stays enabled")
	wantOverrides(t, m.prepare(), `mcp_servers={"a.b"={enabled=false}}`, slackOff)
	if stored := fmt.Sprint(m.Memory); strings.Contains(stored, "hush") {
		t.Errorf("a token is remembered: %s", stored)
	}
}

func TestSlowIsNotFailed(t *testing.T) {
	m := machineWithServers(t)
	wantNotes(t, m.launch(retrying("a.b")+pending("docs")+retrying("slack")+pending("slack")),
		`"docs" was not ready`, `"slack" could not be reached`)
	wantOverrides(t, m.prepare(), slackOff)
}

func TestCooldownYieldsToChanges(t *testing.T) {
	for name, change := range map[string]func(*machine){
		"removed":       func(m *machine) { m.write("config.toml", "") },
		"new URL":       func(m *machine) { m.write("config.toml", strings.Replace(servers, "hush", "new", 1)) },
		"broken config": func(m *machine) { m.write("config.toml", servers+"[") },
		"protected":     func(m *machine) { m.Protected = []string{"slack"} },
		"ignored":       func(m *machine) { m.Provider.Command.Argv = []string{"codex", "--ignore-user-config"} },
		"project requires it": func(m *machine) {
			m.write(filepath.Join(m.Dir, ".git"), "")
			m.write(filepath.Join(m.Dir, ".codex/config.toml"), "mcp_servers.slack.required = true")
			m.Dir = filepath.Join(m.Dir, "sub")
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := machineWithServers(t)
			m.launch(unavailable("slack"))
			change(m)
			wantOverrides(t, m.prepare())
		})
	}
}

func TestHomeIsNotAProject(t *testing.T) {
	m := machineWithServers(t)
	m.Dir = filepath.Dir(m.home)
	m.launch(unavailable("slack"))
	wantOverrides(t, m.prepare(), slackOff)
}

func TestOverlappingLaunches(t *testing.T) {
	m := machineWithServers(t)
	first, second, lucky := m.prepare(), m.prepare(), m.prepare()
	m.finish(first, thread, unavailable("slack"))
	m.finish(second, thread, unavailable("slack"))
	m.finish(lucky, thread, "")
	wantOverrides(t, m.prepare(), slackOff)
	m.wait(6 * time.Minute)
	wantOverrides(t, m.prepare())
}

func TestClockGoesBack(t *testing.T) {
	m := machineWithServers(t)
	m.launch(unavailable("slack"))
	m.wait(-365 * 24 * time.Hour)
	wantNotes(t, m.launch(""), "disabled for this launch")
	m.wait(scanRarely)
	m.write(generated, longSkill)
	wantNotes(t, m.launch(""), "shortened", "checked 1 skill")
}

func TestMemoryIsBounded(t *testing.T) {
	m := newMachine(t)
	for i := range 2 * maxRemembered {
		m.home = filepath.Join(m.Dir, fmt.Sprint(i))
		m.Env = []string{"CODEX_HOME=" + m.home}
		m.write("config.toml", fmt.Sprintf("mcp_servers.slack.url = 'http://127.0.0.1:1/%d'", i))
		m.wait(time.Minute)
		m.launch(unavailable("slack"))
	}
	wantOverrides(t, m.prepare(), slackOff)
	if len(m.Memory.Servers) != maxRemembered || len(m.Memory.NextScan) != maxRemembered {
		t.Errorf("%d servers and %d homes are remembered", len(m.Memory.Servers), len(m.Memory.NextScan))
	}
	m.wait(forgetAfter + 24*time.Hour)
	if m.launch(""); len(m.Memory.Servers) != 0 || len(m.Memory.NextScan) != 1 {
		t.Errorf("after a week: %+v", m.Memory)
	}
}

func TestLoggingIsAddedToTheInherited(t *testing.T) {
	m := machineWithServers(t)
	for _, level := range []string{"error", "app=debug"} {
		if got := environ.Env(m.prepare().Env).Get("RUST_LOG"); got != level+","+mcpLogging {
			t.Errorf("RUST_LOG = %q", got)
		}
		m.Env = append(m.Env, "RUST_LOG=app=debug")
	}
}

func TestFailureLog(t *testing.T) {
	stderr := `Reading additional input from stdin...
2026-12-25T12:23:06.190287Z  WARN codex_mcp::rmcp_client: MCP server startup failed server_name="local" error=token hush ` + strings.Repeat("x", 5000) + `
2026-12-25T12:23:06.223439Z  WARN codex_mcp_startup: MCP server unavailable server_name="auth" reason="authentication required; sign in to the MCP server"
2026-12-25T12:23:07.283208Z  WARN codex_mcp::rmcp_client: failed to initialize MCP client during shutdown: MCP startup failed: no
2026-12-25T12:23:07.283208Z  WARN codex_mcp_startup: MCP server unavailable server_name="cut off
` + unavailable("auth") + retrying("down") + pending("down") + pending("slow") + `TRACE codex_mcp::connection_manager::tool_catalog: omitting MCP server without an exact ready client server_name=hung
Error: Failed to initialize session: required MCP servers failed to initialize: needed: handshaking failed`
	want := map[string]symptoms{"local": broken, "auth": signedOut | broken, "down": late | retried, "slow": late, "hung": broken, "needed": broken}
	for _, size := range []int{1, 7, len(stderr)} {
		var log failureLog
		_, err := io.CopyBuffer(&log, io.LimitReader(strings.NewReader(stderr), 1<<20), make([]byte, size))
		check(t, err)
		if got := log.close(); !maps.Equal(got, want) {
			t.Errorf("in writes of %d: %q", size, got)
		}
	}
}

func TestFailureLogIsBounded(t *testing.T) {
	var log failureLog
	for i := range 10 * maxFailures {
		fmt.Fprint(&log, unavailable(fmt.Sprint(i)))
	}
	fmt.Fprint(&log, strings.Repeat("x", 1<<20))
	if len(log.line) != maxLine || len(log.seen) != maxFailures {
		t.Errorf("kept %d bytes and %d failures", len(log.line), len(log.seen))
	}
}
