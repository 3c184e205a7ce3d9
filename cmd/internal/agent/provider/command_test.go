package provider

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func scripted(t *testing.T, script string) Request {
	return Request{
		Route:  spec.Route{Model: "m", Provider: spec.Provider{Name: "p", Type: spec.CommandProvider, Command: spec.Command{Script: script}}},
		Prompt: "a question", Dir: t.TempDir(), Temp: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, Exec: proc.Run,
	}
}

func reporting(json string) string { return "echo '" + json + `' >"$WALLE_USAGE_FILE"; ` }

func TestCommandAnswers(t *testing.T) {
	request := scripted(t, reporting(`{"input_tokens":100,"output_tokens":20,"cache_read_tokens":40,"cache_write_tokens":10,"turns":3}`)+
		`echo "$WALLE_MODEL $OWN $WALLE_BASE_URL $WALLE_API_KEY: $(cat)"`)
	p := &request.Route.Provider
	p.Env, p.BaseURL, p.APIKeyEnv, p.Prices = map[string]string{"OWN": "own"}, "url", "KEY", map[string]spec.Price{"m": {Output: 1000}}
	request.Env = append(request.Env, "OWN=inherited", "KEY=key")
	r := Run(t.Context(), request)
	want(t, r, "", `{"tokens":130,"cached_tokens":40,"cost_usd":0.02,"turns":3}`)
	if r.Text != "m own url key: a question" {
		t.Errorf("got %q", r.Text)
	}

	p.Command.Script = "echo again"
	want(t, Run(t.Context(), request), "", "{}")
}

func TestCommandOutcomes(t *testing.T) {
	for _, c := range []struct {
		script string
		class  run.Class
		usage  string
		wait   time.Duration
	}{
		{reporting(`{"cost_usd":0.5}`) + "echo 429 is a number", "", `{"cost_usd":0.5}`, 0},
		{reporting(`{"cost_usd":-5,"input_tokens":-9,"output_tokens":2}`) + "echo ok", "", `{"tokens":2,"cached_tokens":0}`, 0},
		{reporting(`{"cost`) + "echo ok", "", "{}", 0},
		{`mkfifo "$WALLE_USAGE_FILE"; echo ok`, "", "{}", 0},
		{"echo", run.WorkerDied, "{}", 0},
		{reporting(`{"error_class":"quota_exceeded","retry_after_s":1.5}`) + "echo 401 >&2; exit 1", run.QuotaExceeded, "{}", 1500 * time.Millisecond},
		{reporting(`{"error_class":"nonsense"}`) + "echo 401 >&2; exit 1", run.AuthError, "{}", 0},
		{"echo 'HTTP 429, try again in 3s'; exit 1", run.RateLimited, "{}", 3 * time.Second},
		{"echo 'connection refused' >&2; exit 7", run.Network, "{}", 0},
		{"echo 'it broke' >&2; exit 1", run.ProviderUnavailable, "{}", 0},
		{"no-such-program", run.ModelUnavailable, "{}", 0},
		{"kill -9 $$", run.WorkerDied, unknown, 0},
		{reporting(`{"output_tokens":7}`) + "kill -9 $$", run.WorkerDied, `{"tokens":7,"cached_tokens":0,"incomplete":true}`, 0},
	} {
		r := Run(t.Context(), scripted(t, c.script))
		if r.Class != c.class || show(r.Usage) != c.usage || r.RetryAfter != c.wait {
			t.Errorf("%s: got %q (%s) with %s and a wait of %v", c.script, r.Class, r.Error, show(r.Usage), r.RetryAfter)
		}
	}
}

func TestCommandIsMeteredWhileItRuns(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	request := scripted(t, reporting(`{"output_tokens":7}`)+"sleep 60; echo late")
	request.Seen = func(Progress) { stop() }
	want(t, Run(ctx, request), run.WorkerDied, `{"tokens":7,"cached_tokens":0,"incomplete":true}`)
}

func TestCommandLeavesNoChild(t *testing.T) {
	r := Run(t.Context(), scripted(t, "sleep 600 & echo $!"))
	pid, err := strconv.Atoi(r.Text)
	if err != nil || r.Class != "" {
		t.Fatalf("got %+v", r)
	}
	stat, _ := os.ReadFile("/proc/" + r.Text + "/stat")
	if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
		t.Error("its child still runs")
	}
}

func TestCommandFloodIsBounded(t *testing.T) {
	if r := Run(t.Context(), scripted(t, "yes words | head -c 5000000")); r.Class != "" || len(r.Text) > maxAnswer {
		t.Errorf("got %q with %d bytes", r.Class, len(r.Text))
	}
}

func TestProgramIsFoundBesideItsRecipe(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's here")
	put(t, filepath.Join(dir, "agent.sh"), "#!/bin/sh\necho found $1\n")
	for _, c := range []spec.Command{
		{Script: "./agent.sh it"}, {Script: "sh agent.sh it"}, {Argv: []string{"./agent.sh", "it"}}, {Argv: []string{"sh", "agent.sh", "it"}},
	} {
		request := scripted(t, "")
		request.Route.Provider.Command, request.Route.Provider.Dir = c, dir
		if r := Run(t.Context(), request); r.Text != "found it" {
			t.Errorf("%v gave %+v", c, r)
		}
	}
}

func TestMissingCLI(t *testing.T) {
	request := scripted(t, "")
	request.Route.Provider.Type, request.Env = spec.CodexCLI, []string{"PATH=/no/such/folder"}
	request.Route.Provider.Command = spec.Command{Argv: []string{"codex"}}
	const message = "command \"codex\" not found on PATH (/no/such/folder); install it with `npm install -g @openai/codex`, or give its full path as a Provider's command"
	if r := Run(t.Context(), request); r.Class != run.ModelUnavailable || r.Error != message {
		t.Errorf("got %+v", r)
	}
	if info := Inspect(t.Context(), request.Route.Provider, request.Env, true); info.Problem != message {
		t.Errorf("got %+v", info)
	}
}

func TestGeminiIsNotLaunchedWithHooksOff(t *testing.T) {
	request := scripted(t, "touch launched;:")
	request.Route.Provider.Type, request.Hook = spec.GeminiCLI, []string{"true"}
	put(t, filepath.Join(request.Dir, ".gemini/settings.json"), `{"url": "http://a", /* ours */ "hooksConfig": {"enabled": false}}`)
	r := Run(t.Context(), request)
	if _, err := os.Stat(filepath.Join(request.Dir, "launched")); err == nil || r.Class != run.WorkerDied || !strings.Contains(r.Error, "turns hooks off") {
		t.Errorf("got %+v", r)
	}
}
