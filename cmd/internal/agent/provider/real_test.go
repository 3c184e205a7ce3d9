package provider

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestRealCLIs(t *testing.T) {
	if !testenv.OfflineWithAgents(t) {
		return
	}
	stories := []struct {
		name string
		tell func(*rig)
	}{
		{"hook", hookDecides}, {"stop", hookStops}, {"failures", failuresAreNotRetried}, {"resume", killThenResume},
		{"missing-session", missingSession}, {"tools", toolsAreLimited}, {"plan", planOnlyReads}, {"question", questionHasNoTools},
		{"own-server", ownServerIsNotWaitedFor}, {"version", versionIsRead},
	}
	for _, kind := range []spec.ProviderType{spec.ClaudeCLI, spec.CodexCLI, spec.GeminiCLI} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			for _, story := range stories {
				t.Run(story.name, func(t *testing.T) { story.tell(newRig(t, kind)) })
			}
		})
	}
}

func (g *rig) dialect() hook.Dialect {
	return hook.Dialect(strings.TrimSuffix(string(g.Route.Provider.Type), "-cli"))
}

// The user's own settings turn hooks off, and are neither obeyed in that nor changed.
func hookDecides(g *rig) {
	own := map[string]string{
		".claude/settings.json": `{"disableAllHooks": true}`,
		".claude.json":          `{}`,
		".codex/config.toml":    "[features]\nhooks = false\n",
		".gemini/settings.json": "// mine\n" + `{"hooksConfig": {"enabled": false}}`,
	}
	for path, content := range own {
		put(g.T, filepath.Join(g.home, path), content)
	}
	g.Env = append(g.Env, "CLAUDE_CODE_SIMPLE=1")
	commands := []string{"touch allowed", "touch denied", "touch crashed", "touch steered", "touch ../escaped"}
	g.api.Script("m", mockapi.Script{Commands: commands, Text: "All done."})

	r := g.expect("", 6)
	if r.Text != "All done." || r.Session == "" || r.Usage.Turns == nil || *r.Usage.Turns != 6 {
		g.Errorf("got %q in session %q with %s", r.Text, r.Session, show(r.Usage))
	}
	g.wantFiles("allowed", "steered")
	want := ""
	for _, command := range commands {
		want += string(g.dialect()) + " Bash " + command + "\n"
	}
	if got, _ := os.ReadFile(g.Hook[2]); string(got) != want {
		g.Errorf("the hook saw:\n%swant:\n%s", got, want)
	}
	if !g.told("Do the task.") || !g.told("not on a Friday") || !g.told("try Monday") {
		g.Error("the prompt or the denial did not reach the model")
	}
	if takes := (hook.Call{Dialect: g.dialect()}).TakesContext(); g.told("mind the gap") != takes {
		g.Errorf("TakesContext is %v, but the model says otherwise", takes)
	}
	for path, content := range own {
		if got, _ := os.ReadFile(filepath.Join(g.home, path)); string(got) != content && path != ".claude.json" {
			g.Errorf("%s became %s", path, got)
		}
	}
}

func hookStops(g *rig) {
	g.api.Script("m", mockapi.Script{Commands: []string{"touch stopped"}})
	r := Run(g.Context(), g.Request)
	g.wantFiles()
	if g.dialect() != hook.Codex && (r.Class == "" || r.Class.OfRoute() || len(g.api.Requests()) != 1) {
		g.Errorf("got %q (%s) after %d requests", r.Class, r.Error, len(g.api.Requests()))
	}
}

func failuresAreNotRetried(g *rig) {
	for model, class := range map[string]run.Class{
		"401": run.AuthError, "429": run.RateLimited, "quota": run.QuotaExceeded, "400": run.TaskFailed,
	} {
		g.Route.Model = model
		before := len(g.api.Requests())
		g.expect(class, 0)
		if n := len(g.api.Requests()) - before; n > 4 { // Claude Code rewords a bad request three times, without waiting
			g.Errorf("%s was asked %d times", model, n)
		}
	}
	g.Route.Model = "m"
	g.api.Script("m", mockapi.Script{Commands: []string{"true"}, Then: "500"})
	g.expect(run.ProviderUnavailable, 1)

	gone := mockapi.Start()
	gone.Close()
	g.Route.Provider.BaseURL = gone.URL
	g.expect(run.Network, 0)
}

// The kill comes on seeing the usage, so that must arrive while the CLI runs.
func killThenResume(g *rig) {
	first := g.expect("", 1)

	g.api.Script("m", mockapi.Script{Commands: []string{"touch made"}, Then: "hang"})
	g.Resume, g.Resumed, g.Prompt = first.Session, first.Usage, "Go on."
	var tokens atomic.Int64
	g.Seen = func(p Progress) { tokens.Store(*cmp.Or(p.Usage.Tokens, new(int64))) }
	ctx, kill := context.WithTimeout(g.Context(), 2*time.Minute)
	defer kill()
	go func() {
		for ctx.Err() == nil && (tokens.Load() != g.each || len(g.api.Requests()) < 3) {
			time.Sleep(20 * time.Millisecond)
		}
		kill()
	}()
	killed := Run(ctx, g.Request)
	if !errors.Is(ctx.Err(), context.Canceled) || killed.Class != run.WorkerDied || !killed.Usage.Incomplete || tokens.Load() != g.each {
		g.Fatalf("got %q (%s) with %s; the context has %v", killed.Class, killed.Error, show(killed.Usage), ctx.Err())
	}
	g.wantFiles("made")

	g.api.Script("m", mockapi.Script{})
	g.Resumed = first.Usage.Plus(killed.Usage)
	if last := g.expect("", 1); last.Session != first.Session || !g.told("Do the task.") {
		g.Errorf("session %s was continued as %s", first.Session, last.Session)
	}
}

func missingSession(g *rig) {
	g.Resume = "11111111-1111-4111-8111-111111111111"
	if r := Run(g.Context(), g.Request); !r.ResumeFailed || r.Class != run.TaskFailed || r.Session != "" {
		g.Errorf("got %+v", r)
	}
}

func toolsAreLimited(g *rig) {
	if g.dialect() == hook.Codex {
		g.Skip("Codex cannot limit commands by itself")
	}
	g.Tools = []string{"Read", "Bash(touch:*)", "Bash(git init *)"}
	g.api.Script("m", mockapi.Script{Commands: []string{"touch allowed", "mkdir other", "touch both && mkdir others", "git init -q repo"}})
	g.expect("", 5)
	g.wantFiles("allowed", "repo")
}

func planOnlyReads(g *rig) {
	g.Plan = true
	put(g.T, filepath.Join(g.Dir, "notes"), "a line to be read")
	g.api.Script("m", mockapi.Script{Commands: []string{"touch written", "cat notes"}})
	g.expect("", 3)
	g.wantFiles("notes")
	if g.dialect() == hook.Codex {
		if g.ReadOnly, _ = confine.Enforced(); g.ReadOnly {
			g.expect("", 3)
			g.wantFiles("notes")
		}
	}
	canRead := map[hook.Dialect]string{hook.Claude: `"name":"Grep"`, hook.Codex: "a line to be read", hook.Gemini: `"name":"read_file"`}
	if !g.told(canRead[g.dialect()]) {
		g.Error("the agent has no way to read")
	}
}

func questionHasNoTools(g *rig) {
	g.Question, g.Hook = true, nil
	g.api.Script("m", mockapi.Script{Commands: []string{"touch written"}})
	g.expect("", 2)
	g.wantFiles()
	for _, tool := range []string{"Bash", "Read", "exec_command", "run_shell_command", "read_file"} {
		if strings.Contains(g.api.Requests()[0].Body, `"name":"`+tool+`"`) {
			g.Errorf("%s was offered", tool)
		}
	}
}

// Codex takes retry settings only for a server that walle names.
func ownServerIsNotWaitedFor(g *rig) {
	if g.dialect() != hook.Codex {
		g.Skip("its retries are off for every server")
	}
	put(g.T, filepath.Join(g.home, ".codex/config.toml"), "openai_base_url = "+TOMLString(g.Route.Provider.BaseURL))
	g.Route.Provider.BaseURL, g.Route.Model = "", "500"
	g.expect(run.ProviderUnavailable, 0)
	if n := len(g.api.Requests()); n > 10 {
		g.Errorf("it was asked %d times", n)
	}
}

func versionIsRead(g *rig) {
	info := Inspect(g.Context(), g.Route.Provider, g.Env, true)
	if info.Problem != "" || strings.Count(info.Version, ".") != 2 {
		g.Errorf("got %+v", info)
	}
}
