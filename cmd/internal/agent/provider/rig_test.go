package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/spec"
)

// TestMain lets this program stand in for walle, as the confiner and as the hook.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == confine.Arg:
		os.Exit(confine.Main(os.Args[2:]))
	case len(os.Args) == 3 && os.Args[1] == "hook":
		if err := answerHook(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	default:
		os.Exit(m.Run())
	}
}

// answerHook goes by a word in the command, and notes each call in the file at log.
func answerHook(log string) error {
	ask, err := hook.Read(os.Stdin)
	c := ask.Call
	if err != nil {
		return err
	}
	f, err := os.OpenFile(log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	fmt.Fprintln(f, c.Dialect, c.Tool, c.Input)
	v := hook.Verdict{Allow: true}
	switch {
	case strings.Contains(c.Input, "crashed"):
		return errors.New("it broke")
	case strings.Contains(c.Input, "denied"):
		v = hook.Verdict{Reason: "not on a Friday", Context: "try Monday"}
	case strings.Contains(c.Input, "steered"):
		v.Context = "mind the gap"
	case strings.Contains(c.Input, "stopped"):
		v = hook.Verdict{Stop: true}
	}
	return hook.Write(os.Stdout, c, v)
}

// A rig is a real CLI, confined, with a home and a mock API of its own.
type rig struct {
	*testing.T
	Request
	api  *mockapi.Server
	home string
	each int64 // the tokens of one response

	mu  sync.Mutex
	raw bytes.Buffer
}

func newRig(t *testing.T, kind spec.ProviderType) *rig {
	root := t.TempDir()
	g := &rig{T: t, api: mockapi.Start(), home: filepath.Join(root, "home"), each: 120}
	t.Cleanup(g.api.Close)
	g.Request = Request{
		Route:  spec.Route{Model: "m", Provider: spec.Provider{Name: "p", Type: kind, Command: spec.Command{Argv: []string{strings.TrimSuffix(string(kind), "-cli")}}, BaseURL: g.api.URL, APIKeyEnv: "KEY"}},
		Prompt: "Do the task.", Dir: filepath.Join(root, "work"), Temp: filepath.Join(root, "temp"), Exec: g.exec,
	}
	g.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.home, "TMPDIR=" + g.Temp, "KEY=made-up-key"}
	for _, dir := range []string{g.home, g.Dir, g.Temp} {
		g.check(os.Mkdir(dir, 0o700))
	}
	self, err := os.Executable()
	g.check(err)
	g.Hook = []string{self, "hook", filepath.Join(g.Temp, "the hook's $HOME log")}
	switch kind {
	case spec.ClaudeCLI:
		g.each = 130
	case spec.CodexCLI:
		g.Route.Provider.BaseURL += "/v1"
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the CLI printed:\n%s", g.transcript())
		}
	})
	return g
}

func (g *rig) check(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *rig) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.raw.Write(p)
}

func (g *rig) exec(ctx context.Context, c proc.Command) (_ proc.Result, err error) {
	roots := append(Writable(g.Route.Provider, g.Env), g.Temp)
	if !g.ReadOnly {
		roots = append(roots, g.Dir)
	}
	if c.Argv, err = confine.Wrap(c.Argv, roots); err != nil {
		return proc.Result{}, err
	}
	c.Stdout, c.Stderr = io.MultiWriter(c.Stdout, g), io.MultiWriter(c.Stderr, g)
	return proc.Run(ctx, c)
}

func (g *rig) transcript() string {
	var b strings.Builder
	w := NewTranscript(&b)
	_, err := w.Write(g.raw.Bytes())
	g.check(errors.Join(err, w.Close()))
	return b.String()
}

// expect launches, and checks the class and how many responses were metered.
func (g *rig) expect(class run.Class, responses int64) Result {
	g.Helper()
	r := Run(g.Context(), g.Request)
	if r.Class != class || r.Usage.Tokens == nil || *r.Usage.Tokens != responses*g.each || r.Usage.Incomplete {
		g.Errorf("got %q (%s) with %s, want %q with %d tokens", r.Class, r.Error, show(r.Usage), class, responses*g.each)
	}
	return r
}

func (g *rig) wantFiles(want ...string) {
	g.Helper()
	paths, err := filepath.Glob(filepath.Join(g.Dir, "[a-z]*"))
	g.check(err)
	for i := range paths {
		paths[i] = filepath.Base(paths[i])
	}
	if !slices.Equal(paths, want) {
		g.Errorf("the workspace holds %q, want %q", paths, want)
	}
}

// told reports whether the model's last request held text.
func (g *rig) told(text string) bool {
	requests := g.api.Requests()
	return len(requests) > 0 && strings.Contains(requests[len(requests)-1].Body, text)
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func show(u run.Usage) string {
	if u.CostUSD != nil {
		u.CostUSD = new(math.Round(*u.CostUSD*1e9) / 1e9)
	}
	data, _ := json.Marshal(u)
	return string(data)
}
