package spec

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const automation = "kind: Automation\nrun: x\n"

func TestAutomationDefaults(t *testing.T) {
	job := validJob(t, files{"job.yaml": automation})
	equal(t, job.Budget, &Budget{MaxModelTokens: 200000, MaxCostUSD: 25, MaxActions: 100, MaxRunsPerDay: 24, MaxRetries: 1})
	equal(t, job.Timeout, 30*time.Minute)
	equal(t, job.Phases, []Phase{{Run: Command{Script: "x"}, IfInterrupted: Ask}})
	equal(t, job.RequireAcceptance, true)
	equal(t, job.Workspace, Workspace{Mode: Current})
}

func TestPhases(t *testing.T) {
	job := validJob(t, files{"job.yaml": `
kind: Automation
if_interrupted: hold
proof: {file: all}
phases:
  - {name: build, run: make, if_interrupted: rerun}
  - {when: changed, run: [push], proof: [{file: last}]}
`})
	equal(t, job.Phases, []Phase{
		{Name: "build", Run: Command{Script: "make"}, IfInterrupted: Rerun},
		{When: Command{Script: "changed"}, Run: Command{Argv: []string{"push"}}, Proof: []Proof{{File: "last"}, {File: "all"}}, IfInterrupted: Hold},
	})
}

func TestTriggers(t *testing.T) {
	const page = "https://example.com/"
	for text, want := range map[string]Trigger{
		"file: /flag":                                       {File: &Watch{Target: "/flag", MaxBytes: 1 << 20}},
		"file: {path: /flag, exists: yes}":                  {File: &Watch{Target: "/flag", MaxBytes: 1 << 20}},
		"file: {path: /log, regex: 'a+', max_bytes: 9}":     {File: &Watch{Target: "/log", Regex: "a+", MaxBytes: 9}},
		"file: {path: /log, contains: 1.0, changed: no}":    {File: &Watch{Target: "/log", Contains: "1.0", MaxBytes: 1 << 20}},
		"page: " + page:                                     {Page: &Watch{Target: page, Every: 5 * time.Minute, MaxBytes: 1 << 20}},
		"page: {url: " + page + ", changed: on, every: 1h}": {Page: &Watch{Target: page, Changed: true, Every: time.Hour, MaxBytes: 1 << 20}},
		"webhook: {}":                                       {Webhook: &Webhook{}},
		"webhook: true":                                     {Webhook: &Webhook{}},
		"webhook:":                                          {Webhook: &Webhook{}},
	} {
		equal(t, validJob(t, files{"job.yaml": automation + "trigger:\n  " + text}).Trigger, &want)
	}
}

func TestWorkspaces(t *testing.T) {
	equal(t, validJob(t, files{"job.yaml": automation + "workspace: Isolated"}).Workspace, Workspace{Mode: Isolated})
	equal(t, validJob(t, files{"job.yaml": automation + "workspace: worktree\ndir: /app"}).Workspace, Workspace{Mode: Worktree, Path: "/app", Ref: "HEAD"})
	job := validJob(t, files{"job.yaml": automation + "workspace: {mode: worktree, path: app, ref: origin/main}"})
	equal(t, job.Workspace, Workspace{Mode: Worktree, Path: filepath.Join(job.Dir, "app"), Ref: "origin/main"})
}

func TestNamedBudget(t *testing.T) {
	job := validJob(t, files{
		"job.yaml": automation + "budget: nightly",
		"nightly.yaml": "{kind: Budget, max_wall_s: 60, max_model_tokens: 1e6, max_cost_usd: 0.5," +
			" max_actions: 2, max_runs_per_day: 3, max_retries: 0, max_turns: 4," +
			" pool: {max_cost_usd_per_day: 0.25, max_cost_usd_per_month: 5}}",
	})
	equal(t, job.Budget, &Budget{Name: "nightly", MaxModelTokens: 1000000, MaxCostUSD: 0.5, MaxActions: 2, MaxRunsPerDay: 3, MaxRetries: 0, MaxTurns: 4, Pool: Pool{MaxCostUSDPerDay: 0.25, MaxCostUSDPerMonth: 5}})
	equal(t, job.Timeout, time.Minute)
}

func TestBadBudgetStopsItsJobs(t *testing.T) {
	for budget, cause := range map[string]string{
		"kind: Budget\nmax_cost: 0.5":            `did you mean "max_cost_usd"?`,
		"kind: Budget\nmax_actions: [":           `Budget "b" is invalid`,
		"kind: Budget\n---\nkind: Budget":        `Budget "b" is defined twice: at b.yaml:1 and at b.yaml:3`,
		"kind: Budget\nname: other":              `no Budget named "b"`,
		"max_cost_usd: 1":                        "`kind: Budget`",
		"kind: Budget\nmax_runs_per_day: 0":      "must be at least 1",
		"kind: Budget\nmax_wall_s: 999999999999": "must be at most",
	} {
		set := files{"b.yaml": budget, "job.yaml": automation + "budget: b", "free.yaml": automation}.load(t)
		equal(t, roster(set), "free job!")
		mentions(t, report(set), cause)
	}
}

func TestTimeoutAndWallAreOneLimit(t *testing.T) {
	for _, c := range []struct {
		defaults, job string
		want          time.Duration
	}{
		{"", "timeout: 2h", 2 * time.Hour},
		{"", "budget: {max_wall_s: 90}", 90 * time.Second},
		{"", "timeout: 90s\nbudget: {max_wall_s: 90}", 90 * time.Second},
		{"", "timeout: 2h\nbudget: {max_actions: 1}", 2 * time.Hour},
		{"", "timeout: 1m\nbudget: hour", time.Minute},
		{"timeout: none", "", 30 * time.Minute},
		{"timeout: 2h", "", 2 * time.Hour},
		{"timeout: 2h", "budget: hour", time.Hour},
		{"timeout: 1m", "budget: hour", time.Minute},
		{"timeout: 1m", "budget: {max_wall_s: 90}", 90 * time.Second},
		{"budget: hour", "", time.Hour},
		{"budget: hour", "timeout: 2h", 2 * time.Hour},
		{"budget: hour", "budget: {max_actions: 1}", 30 * time.Minute},
		{"budget: {max_wall_s: 90}", "timeout: 2h", 2 * time.Hour},
	} {
		job := validJob(t, files{
			"job.yaml":      automation + c.job,
			"hour.yaml":     "kind: Budget\nmax_wall_s: 3600",
			"settings.yaml": "kind: Settings\ndefaults: {" + c.defaults + "}",
		})
		if job.Timeout != c.want {
			t.Errorf("defaults %q, job %q: timeout %v, want %v", c.defaults, c.job, job.Timeout, c.want)
		}
	}
}

func TestScheduleAgainstRunsPerDay(t *testing.T) {
	for schedule, tooMany := range map[string]string{
		"every 1h":         "",
		"0 * * * *":        "",
		"*/5 9,10 * * *":   "",
		"0 0 29 2 *":       "",
		"every 59m":        "25 runs",
		"*/30 * * * *":     "48 runs",
		"* 9 * * mon":      "60 runs",
		"*/5 0,1,23 1 1 *": "36 runs",
	} {
		set := files{"job.yaml": automation + "timezone: America/New_York\nschedule: '" + schedule + "'"}.load(t)
		if got := report(set); (got == "") != (tooMany == "") || !strings.Contains(got, tooMany) {
			t.Errorf("%s: got %q, want %q", schedule, got, tooMany)
		}
	}
}
