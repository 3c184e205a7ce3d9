package authority

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

func schedule(text, zone string) spec.Schedule {
	s, err := spec.ParseSchedule(text, zone)
	if err != nil {
		panic(err)
	}
	return s
}

// scheduled returns a job that sets every key which can go with a schedule.
func scheduled() *spec.Job {
	return &spec.Job{
		Name: "deploy", Kind: "Automation", Enabled: true, RequireAcceptance: true,
		Schedule: schedule("0 3 * * *", "UTC"), Jitter: 90 * time.Second, CatchUp: 2 * time.Hour,
		Phases: []spec.Phase{
			{Name: "build", Run: spec.Command{Script: "make"}, IfInterrupted: spec.Rerun, Proof: []spec.Proof{
				{File: "out/*.tar", MinBytes: 200, Contains: "app"},
				{HTTP: "https://example.com/up", Status: 204},
				{Command: spec.Command{Argv: []string{"make", "check"}}},
				{Command: spec.Command{Script: "test -s out/log"}},
			}},
			{When: spec.Command{Script: "test -e out"}, Run: spec.Command{Argv: []string{"./push", "a b"}}, IfInterrupted: spec.Hold},
		},
		Shell: "/bin/sh", Dir: "/srv/app", Stdin: "yes\n", Env: map[string]string{"TOKEN": "fake-7Qx91abc", "LANG": "C"},
		EnvFile: "/srv/env", Secrets: []string{"DSN"}, When: spec.Command{Script: "online"},
		Requires: spec.Requires{
			Commands: []string{"git"}, Env: []string{"DSN"}, Files: []string{"/srv/a,b"},
			Check: spec.Command{Script: "logged-in"}, Expires: time.Date(2028, time.May, 1, 0, 0, 0, 0, time.UTC),
		},
		Timeout: 30 * time.Minute, OKExitCodes: []int{0, 2}, RetryOnFailure: 1, StaleAfter: 48 * time.Hour, Lock: "app", KeepChildren: true,
		Breaker:     spec.Breaker{Failures: 10, Backoff: []time.Duration{30 * time.Second}, Probes: []time.Duration{time.Hour}, KeepProbing: time.Hour},
		Notify:      spec.Notify{Channels: []string{"phone"}, Events: []string{"needs_you"}},
		Budget:      &spec.Budget{Name: "nightly", MaxModelTokens: 200000, MaxCostUSD: 2.5, MaxActions: 100, MaxRunsPerDay: 24, MaxRetries: 1, MaxTurns: 9},
		Workspace:   spec.Workspace{Mode: spec.Worktree, Path: "/srv/repo", Ref: "origin/main"},
		Permissions: spec.Permissions{WriteRoots: []string{"/srv/out"}, Network: []string{"example.com"}},
	}
}

func triggered(t spec.Trigger) func() *spec.Job {
	return func() *spec.Job {
		j := &spec.Job{Phases: []spec.Phase{{Run: spec.Command{Script: "true"}}}, Trigger: &spec.Trigger{Webhook: t.Webhook}}
		if t.File != nil {
			j.Trigger.File = new(*t.File)
		}
		if t.Page != nil {
			j.Trigger.Page = new(*t.Page)
		}
		return j
	}
}

// samples between them use every field of a job that runs commands.
func samples() []func() *spec.Job {
	all := []func() *spec.Job{scheduled, triggered(spec.Trigger{Webhook: &spec.Webhook{}})}
	for _, w := range []spec.Watch{{}, {Changed: true}, {Contains: "ready"}, {Regex: "v[0-9]"}} {
		w.Target, w.Every, w.MaxBytes = "/srv/flag", 5*time.Minute, 1024
		all = append(all, triggered(spec.Trigger{File: &w}), triggered(spec.Trigger{Page: &w}))
	}
	return append(all, func() *spec.Job { return &spec.Job{After: "build"} }, func() *spec.Job { return &spec.Job{} })
}

func terms(j *spec.Job, files ...File) []Term {
	return Terms(j, files, strings.NewReplacer("fake-7Qx91abc", "***").Replace)
}

// Acceptances are stored, so a change to this digest makes every accepted job stop after an upgrade.
func TestTheDigestIsStable(t *testing.T) {
	var all []Term
	for _, sample := range samples() {
		all = append(all, terms(sample(), File{"/srv/push", sum("#!/bin/sh")}, File{Path: "/srv/gone"})...)
	}
	const want = "56d01b314bce747bca088ad92aa59fd16601cddf71efadff0584ba8d40d26330"
	if got := Accept(all, time.Time{}).Digest; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestWhatNeedsAcceptance(t *testing.T) {
	script := File{"/srv/push", sum("v1")}
	accepted := Accept(terms(scheduled(), script), time.Time{})
	for _, c := range []struct {
		name    string
		edit    func(*spec.Job, *File)
		changed string
	}{
		{"nothing", func(*spec.Job, *File) {}, ""},
		{"switching off", func(j *spec.Job, _ *File) { j.Enabled, j.Description, j.Line = false, "paused", 9 }, ""},
		{"lowering limits", func(j *spec.Job, _ *File) { j.Timeout, j.Budget.MaxCostUSD, j.Budget.MaxRetries = time.Minute, 1, 0 }, ""},
		{"raising one", func(j *spec.Job, _ *File) { j.Timeout, j.Budget.MaxCostUSD = time.Minute, 3 }, "max_cost_usd"},
		{"lifting ceilings", func(j *spec.Job, _ *File) { j.Timeout, j.Budget.MaxTurns = 0, 0 }, "max_wall_s, max_turns"},
		{"removing a guard", func(j *spec.Job, _ *File) { j.When = spec.Command{} }, "when"},
		{"unconfining", func(j *spec.Job, _ *File) { j.Permissions.WriteRoots = nil }, "write_roots"},
		{"splitting a path", func(j *spec.Job, _ *File) { j.Requires.Files = []string{"/srv/a", "b"} }, "requires.files"},
		{"a list for a script", func(j *spec.Job, _ *File) { j.Phases[1].Run = spec.Command{Script: `["./push" "a b"]`} }, "phase 2 run"},
		{"another zone", func(j *spec.Job, _ *File) { j.Schedule = schedule("0 3 * * *", "Local") }, "timezone"},
		{"a masked value", func(j *spec.Job, _ *File) { j.Env["TOKEN"] = "***" }, "env.TOKEN"},
		{"editing the script", func(_ *spec.Job, f *File) { f.Digest = sum("v2") }, "/srv/push"},
		{"deleting the script", func(_ *spec.Job, f *File) { f.Digest = "" }, "/srv/push"},
	} {
		j, file, want := scheduled(), script, ""
		if c.edit(j, &file); c.changed != "" {
			want = "changed since it was accepted: " + c.changed
		}
		if got := accepted.Objection(terms(j, file)); got != want {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
	if got := (Acceptance{}).Objection(terms(scheduled())); got != "it has not been accepted yet" {
		t.Errorf("with no acceptance, got %q", got)
	}
}

func TestChangesShowBothSidesAndNoSecret(t *testing.T) {
	j := scheduled()
	j.Env, j.Lock = map[string]string{"LANG": "C", "KEY": "fake-7Qx91abc"}, "site"
	want := []Change{{"task", "env.KEY", "", `"***"`}, {"task", "lock", "app", "site"}, {"task", "env.TOKEN", `"***"`, ""}}
	if got := Accept(terms(scheduled()), time.Time{}).Changes(terms(j)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
