package rescue

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/spec"
)

const (
	menu      = "\n> 1. Yes\n  2. Yes, always\n  3. No\n"
	withModel = "rescue: {models: [mock/m]}\n"
)

// common is a prompt that the fallback reads, and odd one that takes a rule.
func common(command string) string { return "Run this command?\n\n$ " + command + "\n" + menu }
func odd(command string) string    { return "Acme shell request\nExec: " + command + "\nGo ahead?" + menu }

func oddRule() pattern.Rule {
	return pattern.Rule{Opening: `^Acme shell request$`, Command: `^Exec: (.+)$`, Question: `^Go ahead\?$`, Yes: `^Yes$`}
}

// A rig is a Rescuer on a real store, with a mock model and a terminal that is a string.
type rig struct {
	*Rescuer
	t        *testing.T
	recipes  string
	api      *mockapi.Server
	provider string
	text     string
	stuck    bool // keys do nothing
	typing   bool
	keys     string
}

func newRig(t *testing.T, policy string) *rig {
	r := &rig{t: t, recipes: t.TempDir(), api: mockapi.Start(), provider: "acme"}
	t.Cleanup(r.api.Close)
	r.Rescuer = &Rescuer{ledger: ledger.Open(t.TempDir(), 0)}
	r.setPolicy(policy)
	r.says(`{"live": true}`)
	return r
}

func (r *rig) setPolicy(policy string) {
	text := "kind: Provider\nname: mock\ntype: openai\nbase_url: " + r.api.URL + "/v1\nprices: {input: 0, output: 0}\n---\nkind: Policy\n" + policy
	r.check(os.WriteFile(filepath.Join(r.recipes, "policy.yaml"), []byte(text), 0o600))
	set, err := spec.Load(r.recipes, nil)
	if r.check(err); len(set.Problems) > 0 {
		r.t.Fatal(set.Problems)
	}
	w := warden.New(r.ledger, set.Dir, set.Policy, set.Settings)
	w.Warn = func(err error) { r.t.Error(err) }
	r.Rescuer = New(r.ledger, w, set.Policy, set.Settings)
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) says(text string) { r.api.Script("m", mockapi.Script{Text: text}) }

func (r *rig) proposes(rule pattern.Rule) {
	text, err := json.Marshal(reply{Live: new(true), MissType: learned.NewProviderPattern, Confidence: new(0.9), Rule: &rule})
	r.check(err)
	r.says(string(text))
}

func (r *rig) later(d time.Duration) { r.ledger.Clock = clock.StartingAt(r.ledger.Clock.Now().Add(d)) }

func (r *rig) Frame() screen.Frame {
	return screen.Frame{Lines: strings.Split(r.text, "\n"), Width: 100, Dir: "/home/me/project"}
}

func (r *rig) Approve(_ context.Context, p screen.Prompt, reread func(screen.Frame) *screen.Prompt) screen.Outcome {
	if live := reread(r.Frame()); live == nil || !live.Same(p) || p.Cut {
		return screen.Stale
	} else if r.typing {
		return screen.UserTyping
	}
	if r.keys += p.Yes.Key; r.stuck {
		return screen.StillThere
	}
	r.text = ""
	return screen.Approved
}

// The outcomes of prompts that needed no rescue.
const (
	readAndApproved  learned.Outcome = "read and approved"
	readAndEscalated learned.Outcome = "read and escalated"
)

// show does with a screen what shadow does, and checks the outcome and the keys sent.
func (r *rig) show(text string, want learned.Outcome) (got Result) {
	r.t.Helper()
	r.text, r.keys = text, ""
	if p, miss := r.Read(r.provider, r.Frame()); miss != nil {
		got = r.Missed(r.t.Context(), *miss, r)
	} else if p != nil {
		d, _ := r.Judge(r.t.Context(), *p, warden.FromShadow)
		if got = (Result{Outcome: readAndEscalated, Prompt: p, Decision: d}); d.Decision == gate.Approve {
			got.Outcome, r.keys = readAndApproved, p.Yes.Key
			r.Approved(r.provider, r.Frame(), d)
		}
	}
	wantKeys := ""
	if want == learned.Approved || want == learned.StillThere || want == readAndApproved {
		wantKeys = "1"
	}
	if got.Outcome != want || r.keys != wantKeys {
		r.t.Fatalf("got %q and keys %q, want %q and keys %q; decision %+v, for:\n%s", got.Outcome, r.keys, want, wantKeys, got.Decision, text)
	}
	return got
}

func (r *rig) rescues() []learned.Rescue   { return must(learned.Rescues(r.ledger).All()) }
func (r *rig) parsers() []learned.Parser   { return must(learned.Parsers(r.ledger).All()) }
func (r *rig) warnings() []learned.Warning { return must(learned.Warnings(r.ledger).All()) }

// stored returns every byte of the state.
func (r *rig) stored() string {
	var all strings.Builder
	r.check(filepath.WalkDir(r.ledger.Store.Dir(), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			all.Write(must(os.ReadFile(path)))
		}
		return err
	}))
	return all.String()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func one[T any](t *testing.T, all []T) T {
	t.Helper()
	if len(all) != 1 {
		t.Fatalf("got %+v, want one", all)
	}
	return all[0]
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
