package codexhealth

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/model/words"
)

// mcpLogging makes Codex name the servers that fail. By default it says nothing
// of a local one, the same of a dead one as of a slow one, and under an
// inherited RUST_LOG nothing of any. A retry is named only by a trace-level span.
const mcpLogging = "codex_mcp_startup=warn,codex_mcp::rmcp_client=trace,codex_mcp::connection_manager::tool_catalog=trace," +
	"codex_rmcp_client::rmcp_client::streamable_http_retry=warn"

// A server is an MCP server in Codex's config.
type server struct {
	URL      string `toml:"url"`
	Command  string `toml:"command"`
	Enabled  *bool  `toml:"enabled"`
	Required bool   `toml:"required"`
}

func (s server) optionalRemote() bool {
	return s.URL != "" && s.Command == "" && !s.Required && (s.Enabled == nil || *s.Enabled)
}

// key names the server in Memory. A corrected URL starts afresh, and it is
// hashed because it may hold a token.
func (s server) key(name string) string {
	sum := sha256.Sum256([]byte(s.URL))
	return fmt.Sprintf("%s@%x", name, sum[:4])
}

// coolServers disables the optional remote servers that failed lately. Only the
// user's config offers them: Codex exits if a flag names a server that it does
// not know, and it knows a project's only if it trusts the project.
func (l *Launch) coolServers(c config) {
	projects := l.projectConfigs()
	if len(c.Servers) > 0 || slices.ContainsFunc(projects, func(p config) bool { return len(p.Servers) > 0 }) {
		l.Env = append(l.Env, "RUST_LOG="+cmp.Or(l.request.getenv("RUST_LOG"), "error")+","+mcpLogging)
	}
	l.optional = map[string]string{}
	var cooling []string
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		s := c.Servers[name]
		if !s.optionalRemote() || l.protected(name, projects) {
			continue
		}
		b := l.request.Memory.Servers[s.key(name)]
		if b.Ready(l.request.Now) {
			l.optional[name] = s.key(name)
			continue
		}
		cooling = append(cooling, name)
		l.notef("MCP server %q is disabled for this launch after %s; it is tried again from %s",
			name, words.Count(b.Failures, "failure"), words.Time(b.Until))
	}
	l.disable(cooling)
}

// protected includes any server that the project configures, since it may have
// made that one required or local.
func (l *Launch) protected(name string, projects []config) bool {
	return name == "wall-e" || slices.Contains(l.request.Protected, name) ||
		slices.ContainsFunc(projects, func(p config) bool {
			_, ok := p.Servers[name]
			return ok
		})
}

func (l *Launch) disable(names []string) {
	var quoted []string
	for _, name := range names {
		if !isBareKey(name) {
			quoted = append(quoted, provider.TOMLString(name)+"={enabled=false}")
		}
	}
	if len(quoted) > 0 { // first, because a table replaces earlier flags for its keys
		l.override("mcp_servers", "{"+strings.Join(quoted, ",")+"}")
	}
	for _, name := range names {
		if isBareKey(name) {
			l.override("mcp_servers."+name+".enabled", "false")
		}
	}
}

func (l *Launch) noteFailures(seen map[string]symptoms) {
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		switch s := seen[name]; {
		case s.failed() && l.optional[name] != "":
			l.notef("MCP server %q %s; later launches leave it out until its cooldown ends", name, s)
		case s.failed():
			l.notef("MCP server %q %s; it stays enabled, as only optional remote servers that are not protected are disabled", name, s)
		case s&late != 0:
			l.notef("MCP server %q was not ready when the turn began", name)
		}
	}
}
