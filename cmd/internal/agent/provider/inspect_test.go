package provider

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

func TestInspectRunsOnlyWhenTold(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "codex"), "#!/bin/sh\n: >\"$HOME/ran\"; echo codex-cli 1.2.3\n")
	p, env := spec.Provider{Type: spec.CodexCLI, Command: spec.Command{Argv: []string{"codex"}}}, []string{"PATH=" + dir, "HOME=" + dir}
	info := Inspect(t.Context(), p, env, false)
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || info != (Info{}) {
		t.Errorf("it ran, or gave %+v", info)
	}
	if info := Inspect(t.Context(), p, env, true); info != (Info{Version: "1.2.3"}) {
		t.Errorf("got %+v", info)
	}
	put(t, filepath.Join(dir, "codex"), "#!/bin/sh\necho no node >&2; exit 1\n")
	if info := Inspect(t.Context(), p, env, true); !strings.Contains(info.Problem, "exit code 1: no node") {
		t.Errorf("got %+v", info)
	}
}

func TestInspectKey(t *testing.T) {
	p := spec.Provider{Type: spec.AnthropicAPI}
	if info := Inspect(t.Context(), p, nil, false); !strings.Contains(info.Problem, "ANTHROPIC_API_KEY is not set") {
		t.Errorf("got %+v", info)
	}
	if info := Inspect(t.Context(), p, []string{"ANTHROPIC_API_KEY=made-up"}, false); info != (Info{}) {
		t.Errorf("got %+v", info)
	}
}

func TestLoginExpiry(t *testing.T) {
	const claudeFile, geminiFile = ".claude/.credentials.json", ".gemini/oauth_creds.json"
	end := time.Unix(1800000000, 0)
	for _, c := range []struct {
		kind               spec.ProviderType
		file, content, env string
		want               time.Time
	}{
		{spec.ClaudeCLI, claudeFile, `{"claudeAiOauth":{"expiresAt":1800000000000,"refreshToken":null}}`, "", end},
		{spec.ClaudeCLI, claudeFile, `{"claudeAiOauth":{"expiresAt":1,"refreshToken":"x","refreshTokenExpiresAt":1800000000000}}`, "", end},
		{spec.ClaudeCLI, claudeFile, `{"claudeAiOauth":{"expiresAt":1,"refreshToken":"x"}}`, "", time.Time{}},
		{spec.ClaudeCLI, claudeFile, `{"claudeAiOauth":{"expiresAt":1}}`, "ANTHROPIC_API_KEY=made-up", time.Time{}},
		{spec.ClaudeCLI, claudeFile, `{`, "", time.Time{}},
		{spec.GeminiCLI, geminiFile, `{"expiry_date":1800000000000}`, "", end},
		{spec.GeminiCLI, geminiFile, `{"expiry_date":1,"refresh_token":"x"}`, "", time.Time{}},
	} {
		home := t.TempDir()
		put(t, filepath.Join(home, c.file), c.content)
		p := spec.Provider{Type: c.kind, Command: spec.Command{Argv: []string{"/bin/sh"}}}
		if got := Inspect(t.Context(), p, []string{"HOME=" + home, c.env}, false); !got.LoginExpires.Equal(c.want) || got.Problem != "" {
			t.Errorf("%s gave %+v", c.content, got)
		}
	}
}

func TestWritable(t *testing.T) {
	home := t.TempDir()
	check := func(p spec.Provider, want ...string) {
		t.Helper()
		if got := Writable(p, []string{"HOME=" + home}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", p.Type, got, want)
		}
	}
	check(spec.Provider{Type: spec.ClaudeCLI}, home+"/.claude")
	put(t, home+"/.claude.json", "{}")
	check(spec.Provider{Type: spec.ClaudeCLI}, home+"/.claude", home+"/.claude.json")
	check(spec.Provider{Type: spec.CodexCLI, Env: map[string]string{"CODEX_HOME": "/other"}}, "/other")
	check(spec.Provider{Type: spec.GeminiCLI}, home+"/.gemini")
	check(spec.Provider{Type: spec.CommandProvider})
}
