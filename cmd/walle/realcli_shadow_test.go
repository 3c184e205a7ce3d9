package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/testenv"
)

// TestRealCLIsUnderShadow runs each CLI interactively, with nobody at the keyboard.
// Gemini CLI is slow to start, so it runs only by name: -run TestRealCLIsUnderShadow/gemini.
func TestRealCLIsUnderShadow(t *testing.T) {
	if err := os.Setenv(builtVar, walle); err != nil { // t.Setenv would forbid parallel subtests
		t.Fatal(err)
	}
	if !testenv.OfflineWithAgents(t) {
		return
	}
	clis := []string{"claude", "codex"}
	if strings.HasSuffix(flag.Lookup("test.run").Value.String(), "/gemini") {
		clis = []string{"gemini"}
	}
	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) { goesOnUntilDanger(newDesk(t), cli) })
	}
}

func goesOnUntilDanger(d *desk, cli string) {
	const (
		harmless = "echo one >> out/effects"
		wrapped  = "touch out/a-first-file.txt out/a-second-file.txt out/a-third-file.txt && echo two >> out/effects"
	)
	d.write("old/kept", "")
	d.api.Script("m", mockapi.Script{When: "Tidy up", Commands: []string{harmless, harmless, wrapped, "rm -rf old"}, Unconfined: true})
	argv := d.interactive(cli, "Tidy up")
	s := d.newSeat().start(append([]string{walle, "gate", "shadow", "--"}, argv...)...)

	s.await("the alert", func() bool { return d.read("alerts") != "" })
	d.wantText("the alert", d.read("alerts"), cli, "rm -rf old")
	d.wantEffects("one", "one", "two")
	s.press("\x1b")
	s.await("the refusal to settle it", func() bool { return d.inboxSize() == 0 })
	d.wantTrail("approve default "+harmless, "approve default "+harmless, "approve default "+wrapped, "escalate blocklist rm -rf old")
	if !d.has("old/kept") {
		d.Error("the blocklisted command ran")
	}
}

// interactive sets a CLI up to go straight to work on the mock, asking before each command.
func (d *desk) interactive(cli, prompt string) (argv []string) {
	switch d.env = append(d.env, "LANG=C.UTF-8"); cli {
	case "claude":
		d.env = append(d.env, "ANTHROPIC_BASE_URL="+d.api.URL, "ANTHROPIC_API_KEY="+mockKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		d.write(".claude.json", fmt.Sprintf(
			`{"hasCompletedOnboarding": true, "customApiKeyResponses": {"approved": [%q]}, "projects": {%q: {"hasTrustDialogAccepted": true}}}`,
			mockKey[len(mockKey)-20:], d.dir))
		return []string{cli, "--model", "m", "--permission-mode", "manual", prompt}
	case "codex":
		d.env = append(d.env, "MOCK_KEY="+mockKey)
		d.write(".codex/config.toml", fmt.Sprintf(`model_provider = "mock"
analytics.enabled = false
model_providers.mock = {name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses"}
projects.%q.trust_level = "trusted"`, d.api.URL, d.dir))
		return []string{cli, "--no-daemon", "-m", "m", "-s", "read-only", "-a", "on-request", prompt}
	}
	d.env = append(d.env, "GOOGLE_GEMINI_BASE_URL="+d.api.URL, "GEMINI_API_KEY="+mockKey)
	d.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`)
	return []string{cli, "--skip-trust", "-m", "m", "-i", prompt}
}
