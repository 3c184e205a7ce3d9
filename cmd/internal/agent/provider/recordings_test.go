package provider

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// A recording is the files of one case, by name.
type recording map[string]string

func recordings(t *testing.T, cli string) map[string]recording {
	archive, err := txtar.ParseFile("../../../../testdata/agents/" + cli + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]recording{}
	for _, f := range archive.Files {
		name, file := path.Dir(f.Name), path.Base(f.Name)
		if all[name] == nil {
			all[name] = recording{}
		}
		all[name][file] = string(f.Data)
	}
	return all
}

// request plays the recording back as the CLI, in pieces that split its lines.
func (rec recording) request(t *testing.T, cli string) Request {
	return Request{
		Route: spec.Route{Model: "m", Provider: spec.Provider{Type: spec.ProviderType(cli + "-cli"), Command: spec.Command{Argv: []string{"/bin/sh"}}}},
		Temp:  t.TempDir(), Env: []string{"HOME=" + t.TempDir()},
		Exec: func(_ context.Context, c proc.Command) (proc.Result, error) {
			_, _ = io.CopyBuffer(c.Stdout, struct{ io.Reader }{strings.NewReader(rec["stdout"])}, make([]byte, 97))
			_, _ = io.WriteString(c.Stderr, rec["stderr"])
			code, _ := strconv.Atoi(strings.TrimSpace(rec["exit"]))
			return proc.Result{ExitCode: code}, nil
		},
	}
}

const unknown = `{"incomplete":true}`

// An outcome is what the cases that match any of its patterns must give.
type outcome struct {
	patterns string
	class    run.Class
	usage    string
}

func claudeOutcomes() []outcome {
	used := func(n int, cost float64) string {
		return fmt.Sprintf(`{"tokens":%d,"cached_tokens":%d,"cost_usd":%v,"turns":%d}`, 130*n, 40*n, cost, n)
	}
	const none = `{"tokens":0,"cached_tokens":0,"cost_usd":0}`
	return []outcome{
		{"ok resume mcp-* stdin-*", "", used(1, 0.000429)},
		{"fallback-*", "", used(1, 0.000858)},
		{"cut", "", `{"tokens":242,"cached_tokens":80,"cost_usd":0.001356,"turns":1}`},
		{"hook-pre-stop", run.TaskFailed, used(1, 0.000429)},
		{"shell partial-messages hook-* nohook-*", "", used(2, 0.000858)},
		{"shell-then-500", run.ProviderUnavailable, used(1, 0.000429)},
		{"max-turns", run.TaskFailed, used(2, 0.000858)},
		{"max-budget", run.TaskFailed, used(3, 0.001287)},
		{"fail-401* no-key", run.AuthError, none},
		{"fail-404", run.ModelUnavailable, none},
		{"fail-429*", run.RateLimited, none},
		{"fail-5*", run.ProviderUnavailable, none},
		{"fail-quota", run.QuotaExceeded, none},
		{"fail-context", run.TaskFailed, none},
		{"refused*", run.Network, none},
		{"resume-missing", run.TaskFailed, "{}"},
		{"sigint sigterm", run.WorkerDied, unknown},
	}
}

const (
	oneResponse  = `{"tokens":120,"cached_tokens":40}`
	twoResponses = `{"tokens":240,"cached_tokens":80}`
)

// Without its session file, Codex tells nothing of what a failed turn used.
func codexOutcomes() []outcome {
	return []outcome{
		{"mcp-required mcp-disable-unknown not-git-repo sigint sigterm stdin-open", run.WorkerDied, unknown},
		{"ok* openai-base-url-config resume resume-missing-name mcp-* skill-* stdin-prompt", "", oneResponse},
		{"shell shell-known-model hook-* nohook-*", "", twoResponses},
		{"fail-401* no-key", run.AuthError, unknown},
		{"fail-404", run.ModelUnavailable, unknown},
		{"fail-429*", run.RateLimited, unknown},
		{"fail-5* shell-then-500", run.ProviderUnavailable, unknown},
		{"fail-quota*", run.QuotaExceeded, unknown},
		{"fail-context* rollout-budget", run.TaskFailed, unknown},
		{"refused* cut", run.Network, unknown},
		{"resume-missing", run.TaskFailed, "{}"},
	}
}

func geminiOutcomes() []outcome {
	const none = `{"tokens":0,"cached_tokens":0}`
	return []outcome{
		{"ok resume mcp-* stdin-open", "", oneResponse},
		{"shell hook-* nohook-*", "", twoResponses},
		{"max-turns", run.TaskFailed, twoResponses},
		{"fail-401", run.AuthError, none},
		{"fail-404", run.ModelUnavailable, none},
		{"fail-429*", run.RateLimited, none},
		{"fail-5*", run.ProviderUnavailable, none},
		{"fail-quota", run.QuotaExceeded, none},
		{"fail-context", run.TaskFailed, none},
		{"refused*", run.Network, none},
		{"resume-missing", run.TaskFailed, "{}"},
		{"untrusted-dir", run.WorkerDied, unknown},
	}
}

func outcomeOf(t *testing.T, name string, outcomes []outcome) outcome {
	for _, o := range outcomes {
		for pattern := range strings.FieldsSeq(o.patterns) {
			if ok, _ := path.Match(pattern, name); ok {
				return o
			}
		}
	}
	t.Fatal("no outcome is listed")
	return outcome{}
}

func TestRecordings(t *testing.T) {
	for cli, outcomes := range map[string][]outcome{"claude": claudeOutcomes(), "codex": codexOutcomes(), "gemini": geminiOutcomes()} {
		all := recordings(t, cli)
		for name, rec := range all {
			t.Run(cli+"/"+name, func(t *testing.T) {
				request, want := rec.request(t, cli), outcomeOf(t, name, outcomes)
				if strings.HasPrefix(name, "resume") {
					first := Run(t.Context(), all["ok"].request(t, cli))
					request.Resume, request.Resumed = first.Session, first.Usage
				}
				r := Run(t.Context(), request)
				if r.Class != want.class || show(r.Usage) != want.usage || r.ResumeFailed != (name == "resume-missing") {
					t.Errorf("got %q (%s) with %s, want %q with %s", r.Class, r.Error, show(r.Usage), want.class, want.usage)
				}
				if r.Class == "" && (r.Text != "Done." || r.Session == "") || (r.Class == "") != (r.Error == "") {
					t.Errorf("got the answer %q and the error %q in session %q", r.Text, r.Error, r.Session)
				}
			})
		}
	}
}

// replay plays a recording with its stdout edited.
func replay(t *testing.T, cli, name string, edit func(stdout string) string) Request {
	rec := recordings(t, cli)[name]
	rec["stdout"] = edit(rec["stdout"])
	return rec.request(t, cli)
}

func unedited(stdout string) string { return stdout }

func want(t *testing.T, r Result, class run.Class, usage string) {
	t.Helper()
	if r.Class != class || show(r.Usage) != usage {
		t.Errorf("got %q (%s) with %s, want %q with %s", r.Class, r.Error, show(r.Usage), class, usage)
	}
}

func TestRateLimitEvents(t *testing.T) {
	event := func(status string) func(string) string {
		return func(stdout string) string {
			return fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"status":%q,"resetsAt":%d}}`+"\n", status, time.Now().Add(3*time.Hour).Unix()) + stdout
		}
	}
	if r := Run(t.Context(), replay(t, "claude", "ok", event("allowed_warning"))); r.Class != "" || r.RetryAfter != 0 {
		t.Errorf("a warning gave %+v", r)
	}
	if r := Run(t.Context(), replay(t, "claude", "fail-429", event("rejected"))); r.Class != run.QuotaExceeded || r.RetryAfter.Round(time.Hour) != 3*time.Hour {
		t.Errorf("a used-up plan gave %+v", r)
	}
	if r := Run(t.Context(), replay(t, "codex", "fail-429-sse", unedited)); r.RetryAfter != 2*time.Second {
		t.Errorf("a wait in words gave %+v", r)
	}
}

func TestKilledMidTurn(t *testing.T) {
	request := replay(t, "claude", "partial-messages", func(stdout string) string {
		before, _, _ := strings.Cut(stdout, `"text":"Done."`)
		return before
	})
	request.Route.Provider.Prices = map[string]spec.Price{"*": {Input: 1, Output: 10, CacheRead: 0.5, CacheWrite: 2}}
	r := Run(t.Context(), request)
	want(t, r, run.WorkerDied, `{"tokens":241,"cached_tokens":80,"cost_usd":0.00049,"turns":2,"incomplete":true}`)
	if r.Text != "Working on it." {
		t.Errorf("its last words were %q", r.Text)
	}
}

func TestEmptyResultsFail(t *testing.T) {
	for _, cli := range []string{"claude", "codex", "gemini"} {
		for name, edit := range map[string]func(string) string{
			"no words":   func(stdout string) string { return strings.ReplaceAll(stdout, "Done.", " ") },
			"no output":  func(string) string { return "" },
			"not JSON":   func(string) string { return "<html>\n{\n" },
			"other JSON": func(string) string { return `{"ok":true}` + "\n[]\nnull\n" },
		} {
			if r := Run(t.Context(), replay(t, cli, "shell", edit)); r.Class != run.WorkerDied {
				t.Errorf("%s with %s gave %q", cli, name, r.Class)
			}
		}
	}
}

func TestHugeLineIsPassedOver(t *testing.T) {
	request := replay(t, "codex", "ok", func(stdout string) string { return `{"type":"` + strings.Repeat("x", 9<<20) + "\"}\n" + stdout })
	want(t, Run(t.Context(), request), "", oneResponse)
}

func TestPricesReplaceOnlyAGuess(t *testing.T) {
	for name, cost := range map[string]string{"ok": "0.000429", "fallback-404": "0.1"} {
		request := replay(t, "claude", name, unedited)
		request.Route.Provider.Prices = map[string]spec.Price{"m": {Input: 1000}, "*": {Input: 5}}
		want(t, Run(t.Context(), request), "", `{"tokens":130,"cached_tokens":40,"cost_usd":`+cost+`,"turns":1}`)
	}
}

func TestOlderClaudeReportsRunningTotals(t *testing.T) {
	first := Run(t.Context(), replay(t, "claude", "ok", unedited))
	request := replay(t, "claude", "resume", func(stdout string) string {
		return strings.ReplaceAll(stdout, "model_usage_since_last_result", "other")
	})
	request.Resume, request.Resumed = first.Session, first.Usage
	want(t, Run(t.Context(), request), "", show(first.Usage))
}

func TestCodexRolloutCoversAFailedTurn(t *testing.T) {
	all := recordings(t, "codex")
	request := all["shell-then-500"].request(t, "codex")
	session, home := Run(t.Context(), request).Session, filepath.Join(t.TempDir(), "[odd]")
	put(t, filepath.Join(home, "sessions/2027/01/04/rollout-2027-01-04T03-00-00-"+session+".jsonl"), all["shell-known-model"]["rollout"])
	request.Env = append(request.Env, "CODEX_HOME="+home)
	want(t, Run(t.Context(), request), run.ProviderUnavailable, `{"tokens":240,"cached_tokens":80,"turns":2}`)

	request.Resume = session
	want(t, Run(t.Context(), request), run.ProviderUnavailable, `{"tokens":0,"cached_tokens":0,"turns":0}`)
}
