package spec

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/walle/walle/spec/internal/document"
)

func (d decoder) provider() Provider {
	stated := d.root.Get("type")
	p := newProvider(d.name, cmp.Or(ProviderType(stated.Text()), builtInType(d.name)))
	if p.Type == "" || stated != nil && stated.Faulty {
		d.fail(d.root, `missing key "type"`, "add it: claude-cli, codex-cli, gemini-cli, command, anthropic or openai")
		return p
	}
	p.Dir = filepath.Dir(d.file)
	p.Env = withEnv(nil, d.root.Get("env"))
	p.BaseURL = d.url(d.root.Get("base_url"), "http", "https")
	p.APIKeyEnv = cmp.Or(d.root.Get("api_key_env").Text(), p.APIKeyEnv)
	p.Prices = d.prices(d.root.Get("prices"))

	switch command := d.root.Get("command"); {
	case p.Type == AnthropicAPI || p.Type == OpenAIAPI:
		d.onlyWith(d.root, "a CLI or `type: command`", "command")
	case command != nil:
		p.Command = d.launcher(command, p.Type)
	case p.Type == CommandProvider:
		d.fail(d.root, `missing key "command"`, "add the command that reads a prompt from its standard input")
	}
	if p.Type == CodexCLI {
		p.Health.apply(d.root.Get("launch_health"))
	} else {
		d.onlyWith(d.root, "`type: codex-cli`", "launch_health")
	}
	return p
}

// launcher returns a Provider's command. That of a CLI is always a list, for
// more arguments will follow it.
func (d decoder) launcher(n *node, t ProviderType) Command {
	c := d.command(n)
	if words := strings.Fields(c.Script); len(words) > 0 && t != CommandProvider {
		if strings.ContainsAny(c.Script, "\"'`\\$;&|<>()*") || strings.Contains(words[0], "=") {
			d.fail(n, " of a CLI is not given to a shell", "write a list of the program and its arguments, and put variables under `env`")
		}
		words[0] = d.expand(n, words[0])
		c = Command{Argv: words}
	}
	if len(c.Argv) > 0 && strings.Contains(c.Argv[0], "/") {
		c.Argv[0] = absolute(filepath.Dir(d.file), c.Argv[0])
	}
	return c
}

func (d decoder) prices(n *node) map[string]Price {
	if len(n.Entries()) == 0 {
		return nil
	}
	prices := make(map[string]Price)
	for _, entry := range n.Entries() {
		if entry.Is(document.Mapping) {
			prices[entry.Key] = price(entry)
		}
	}
	switch {
	case len(prices) == len(n.Entries()):
		return prices
	case len(prices) > 0:
		d.fail(n, " mixes one price for all with prices by model", `put the price of the other models under "*"`)
	case n.Get("input") == nil || n.Get("output") == nil:
		d.fail(n, " needs both input and output", "give each in US dollars for a million tokens")
	}
	return map[string]Price{"*": price(n)}
}

func price(n *node) Price {
	input := number(n.Get("input"), 0.0)
	return Price{
		Input:      input,
		Output:     number(n.Get("output"), 0.0),
		CacheRead:  number(n.Get("cache_read"), input),
		CacheWrite: number(n.Get("cache_write"), input),
	}
}

func (h *LaunchHealth) apply(n *node) {
	for _, entry := range n.Entries() {
		switch entry.Key {
		case "repair_skills":
			h.RepairSkills = entry.True()
		case "strip_openai_env":
			h.StripOpenAIEnv = entry.True()
		case "mcp_cooldown":
			h.MCPCooldown = entry.True()
		case "check_resume":
			h.CheckResume = entry.True()
		case "force_https":
			h.ForceHTTPS = entry.True()
		}
	}
}
