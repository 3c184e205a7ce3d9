package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const prompted = "kind: Automation\nprompt: x\n"

func builtIn(provider string) Provider {
	return Provider{Name: provider, Type: ProviderType(provider + "-cli"), Command: Command{Argv: []string{provider}}}
}

func providerNames(set *Set) string {
	var names []string
	for _, p := range set.Providers {
		names = append(names, p.Name)
	}
	return strings.Join(names, " ")
}

func TestPromptDefaults(t *testing.T) {
	job := validJob(t, files{"job.yaml": prompted + "models: claude/opus"})
	equal(t, job.Phases, []Phase{{Prompt: "x", IfInterrupted: Ask}})
	equal(t, job.Agent, &Agent{Routes: []Route{{builtIn("claude"), "opus"}}, StallAfter: 10 * time.Minute})
	equal(t, job.Workspace, Workspace{Mode: Isolated})
	equal(t, job.Permissions, Permissions{WriteRoots: []string{}})
}

func TestAgentKeys(t *testing.T) {
	job := validJob(t, files{"job.yaml": `
kind: Automation
phases: [{run: a}, {prompt: b}]
models: [gemini/org/model:7b, claude/opus]
routing: Strict
execution: plan
context: continued
stall_after: 90s
workspace: current
permissions: {write_roots: /cache, tools: [Read, "Bash(go test:*)", mcp__git__*]}
`})
	routes := []Route{{builtIn("gemini"), "org/model:7b"}, {builtIn("claude"), "opus"}}
	equal(t, job.Agent, &Agent{Routes: routes, Strict: true, Plan: true, Continued: true, StallAfter: 90 * time.Second})
	equal(t, job.Workspace, Workspace{Mode: Current})
	equal(t, job.Permissions, Permissions{WriteRoots: []string{"/cache"}, Tools: []string{"Read", "Bash(go test:*)", "mcp__git__*"}})

	job = validJob(t, files{"job.yaml": prompted + "models: claude/opus\npermissions: {tools: []}"})
	equal(t, job.Permissions.Tools, []string{})
}

func TestAgentKeysFromSettings(t *testing.T) {
	set := files{
		"settings.yaml": "kind: Settings\nrouting: strict\nprotected_mcp_servers: git\n" +
			"defaults: {models: claude/opus, execution: Plan, permissions: {tools: Read}}",
		"heir.yaml":    prompted,
		"own.yaml":     prompted + "models: gemini/pro\nrouting: fallback\nexecution: act",
		"command.yaml": automation,
		"skill.yaml":   "run: x",
	}.load(t)
	equal(t, report(set), "")
	equal(t, set.Settings.ProtectedMCP, []string{"git"})
	equal(t, set.Job("heir").Agent, &Agent{Routes: []Route{{builtIn("claude"), "opus"}}, Strict: true, Plan: true, StallAfter: 10 * time.Minute})
	equal(t, set.Job("heir").Permissions.Tools, []string{"Read"})
	equal(t, set.Job("own").Agent, &Agent{Routes: []Route{{builtIn("gemini"), "pro"}}, StallAfter: 10 * time.Minute})
	for _, job := range []*Job{set.Job("command"), set.Job("skill")} {
		equal(t, job.Agent, (*Agent)(nil))
		equal(t, job.Permissions, Permissions{})
		equal(t, job.Workspace, Workspace{Mode: Current})
	}
}

func TestOwnPermissionsLiftNoOtherDefault(t *testing.T) {
	set := files{
		"settings.yaml": "kind: Settings\ndefaults: {models: claude/opus, permissions: {write_roots: /ok, tools: Read}}",
		"network.yaml":  prompted + "permissions: {network: example.com}",
		"roots.yaml":    prompted + "permissions: {write_roots: /own}",
	}.load(t)
	equal(t, set.Job("network").Permissions, Permissions{WriteRoots: []string{"/ok"}, Tools: []string{"Read"}, Network: []string{"example.com"}})
	equal(t, set.Job("roots").Permissions, Permissions{WriteRoots: []string{"/own"}, Tools: []string{"Read"}})
}

func TestUnknownProviderInDefaultsStopsOnlyItsUsers(t *testing.T) {
	set := files{"settings.yaml": "kind: Settings\ndefaults: {models: codx/a}", "heir.yaml": prompted, "command.yaml": automation}.load(t)
	equal(t, roster(set), "command heir!")
	mentions(t, report(set), `heir.yaml:1: the models in the Settings' defaults: there is no Provider named "codx"`, `"codex"?`)
}

func TestProviders(t *testing.T) {
	argv := func(words ...string) Command { return Command{Argv: words} }
	for text, want := range map[string]Provider{
		"type: anthropic": {Type: AnthropicAPI},
		"type: OpenAI\nprices: {input: 1, output: 2, cache_read: 0}": {
			Type: OpenAIAPI, Prices: map[string]Price{"*": {Input: 1, Output: 2, CacheRead: 0, CacheWrite: 1}},
		},
		"type: openai\nbase_url: http://127.0.0.1:1/v1\napi_key_env: K\nprices: {a/b: {input: 1, output: 2}, '*': {input: 3, output: 4, cache_write: 5}}": {
			Type: OpenAIAPI, BaseURL: "http://127.0.0.1:1/v1", APIKeyEnv: "K", Prices: map[string]Price{"a/b": {Input: 1, Output: 2, CacheRead: 1, CacheWrite: 1}, "*": {Input: 3, Output: 4, CacheRead: 3, CacheWrite: 5}},
		},
		"type: command\ncommand: a | b\nenv: {A: 1.0}":  {Type: CommandProvider, Command: Command{Script: "a | b"}, Env: map[string]string{"A": "1.0"}},
		"type: command\ncommand: [./ask, ./b]":          {Type: CommandProvider, Command: argv("DIR/ask", "./b")},
		"type: claude-cli":                              {Type: ClaudeCLI, Command: argv("claude")},
		"type: gemini-cli\ncommand: bin/gemini --debug": {Type: GeminiCLI, Command: argv("DIR/bin/gemini", "--debug")},
		"type: codex-cli\nlaunch_health: {repair_skills: no, check_resume: no, force_https: yes}": {
			Type: CodexCLI, Command: argv("codex"), Health: LaunchHealth{StripOpenAIEnv: true, MCPCooldown: true, ForceHTTPS: true},
		},
	} {
		job := validJob(t, files{"job.yaml": prompted + "models: own/m", "sub/own.yaml": "kind: Provider\n" + text})
		want.Name, want.Dir = "own", filepath.Join(job.Dir, "sub")
		for i, word := range want.Command.Argv {
			want.Command.Argv[i] = strings.Replace(word, "DIR", want.Dir, 1)
		}
		equal(t, job.Agent.Routes[0].Provider, want)
	}
}

func TestProviderReplacesBuiltIn(t *testing.T) {
	set := files{"claude.yaml": "kind: Provider\ncommand: /opt/claude", "a.yaml": "kind: Provider\ntype: openai"}.load(t)
	equal(t, providerNames(set), "a claude codex gemini")
	equal(t, set.Providers[1], Provider{Name: "claude", Type: ClaudeCLI, Command: Command{Argv: []string{"/opt/claude"}}, Dir: set.Dir})
	equal(t, set.Providers[2].Health, LaunchHealth{RepairSkills: true, StripOpenAIEnv: true, MCPCooldown: true, CheckResume: true})
	for _, s := range set.Sources {
		equal(t, s.Shared, !s.Dir)
	}
}

func TestBadProviderNeverFallsBack(t *testing.T) {
	for _, c := range []struct{ file, text string }{
		{"claude.yaml", "kind: Provider\ncomand: x"},
		{"claude.yaml", "kind: Provider\nenv: ["},
		{"claude.yaml", "kind: Provider\n---\nkind: Provider"},
		{"claude.yaml", "kind: Provdier"},
		{"claude.yaml", "type: claude-cli"},
		{"claude.yaml", "command: /opt/claude"},
		{"claude.yaml", strings.Repeat("#", 2<<20)},
		{"p.yaml", "kind: Provider\nname: Claude"},
		{"p.yaml", "kind: Provider\nnames: claude"},
		{"p.yaml", "name: claude\nenv: {A: b}"},
	} {
		set := files{c.file: c.text, "job.yaml": prompted + "models: [codex/a, claude/b]", "free.yaml": prompted + "models: codex/a"}.load(t)
		mentions(t, roster(set), "free job!")
		mentions(t, report(set), `Provider "claude" is invalid`, "hint: fix "+c.file)
		equal(t, providerNames(set), "codex gemini")
	}
}

func TestOneOff(t *testing.T) {
	set := files{"all.yaml": `
{kind: Settings, defaults: {budget: small, models: local/m}}
---
{kind: Budget, name: small, max_cost_usd: 1}
---
{kind: Provider, name: local, type: openai}
`}.load(t)
	const prompt = "! a \x7f\u0085\u2028 \ufeff\U0001F600"
	dir := t.TempDir()
	job, err := set.OneOff(dir, []byte(`{"kind":"Automation","name":"task","prompt":"`+prompt+`","pin":["a"]}`))
	must(t, err)
	equal(t, []string{job.Name, job.Dir, job.Pin[0], job.Phases[0].Prompt}, []string{"task", dir, dir + "/a", prompt})
	equal(t, []string{job.Budget.Name, job.Agent.Routes[0].String()}, []string{"small", "local/m"})
	equal(t, roster(set), "")
}

func TestOneOffProblems(t *testing.T) {
	for text, want := range map[string]string{
		"":       "the recipe holds 0 documents; give exactly one",
		"run: x": "the recipe is not an Automation; give it `kind: Automation`",
		prompted + "models: cluade/a\ntimout: 1m": "models: there is no Provider named \"cluade\"\n  hint: did you mean \"claude\"?\n" +
			"unknown key \"timout\"\n  hint: did you mean \"timeout\"?",
	} {
		if job, err := Empty(".").OneOff(".", []byte(text)); job != nil || err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEmptyIsAFolderWithNoRecipes(t *testing.T) {
	loaded := files{}.load(t)
	must(t, os.Remove(loaded.Dir))
	loaded.Sources = nil
	equal(t, Empty(loaded.Dir), loaded)
}
