package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/studio"
)

type fields = map[string]string

// opened is a view.Recipe without its times, which are only written as JSON.
type opened struct {
	studio.Form
	studio.Preview
	Digest string
	Effect *struct {
		Upcoming, Ceilings []string
		Workspace          string
	}
}

func (r *rig) sendDraft(path string, draft any) reply {
	r.Helper()
	body, err := json.Marshal(draft)
	r.check(err)
	return r.post(path, string(body))
}

func (r *rig) openRecipe(name string) opened {
	r.Helper()
	return decoded[opened](r.get("/api/studio/jobs/" + name).is(http.StatusOK))
}

func (r *rig) saveRecipe(name string, changes fields) reply {
	r.Helper()
	return r.sendDraft("/api/studio/save", view.Draft{Name: name, Digest: r.openRecipe(name).Digest, Changes: changes})
}

func (r *rig) wantRecipe(file, want string) {
	r.Helper()
	if got, err := os.ReadFile(filepath.Join(r.Source.Recipes, file)); err != nil || string(got) != want {
		r.Errorf("%s (%v) holds\n%s\nwant\n%s", file, err, got, want)
	}
}

func TestASaveChangesOnlyTheFieldsThatChanged(t *testing.T) {
	const head, tail = "kind: Budget\nname: shared\nmax_turns: 9\nmax_wall_s: 600\n---\n# Mine.\nkind: Automation\n", "lock: x  # hidden\n"
	r := newRig(t, nil)
	for _, c := range []struct {
		name, before string
		changes      fields
		after        string
	}{
		{"a stored max_turns stays", "run: x\nbudget: {max_turns: 40, max_cost_usd: 5}\n", fields{"max_cost_usd": "7.5", "max_actions": "100"},
			"run: x\nbudget: {max_turns: 40, max_cost_usd: 7.5}\n"},
		{"the wall keeps its spelling", "run: x\ntimeout: 10m\n", fields{"max_wall_s": "90"}, "run: x\ntimeout: 90s\n"},
		{"a named Budget stays named", "run: x\nbudget: shared\n", fields{"run": "z", "max_wall_s": "600"}, "run: z\nbudget: shared\n"},
		{"leaving a Budget lifts no ceiling", "run: x\nbudget: shared\n", fields{"budget": "", "max_actions": "3"},
			"run: x\nbudget:\n  max_wall_s: 600\n  max_runs_per_day: 24\n  max_model_tokens: 200000\n  max_cost_usd: 25\n  max_actions: 3\n  max_retries: 1\n  max_turns: 9\n"},
		{"a block keeps its header", "run: |\n  a\n", fields{"run": "b\nc"}, "run: |\n  b\n  c\n"},
		{"phases stay phases", "phases:\n- {run: a}\n- run: b\n  when: c\n", fields{"phases.1.run": "d"}, "phases:\n- {run: a}\n- run: d\n  when: c\n"},
		{"a fix stays a fix", "after: other\nfix: {verify: make, fix_hook: x}\n", fields{"trigger": "manual"}, "fix: {verify: make, fix_hook: x}\n"},
		{"routes keep their comments", "prompt: x\nmodels:\n- claude/a # 1\n- claude/b # 2\n", fields{"models": "claude/b"}, "prompt: x\nmodels:\n- claude/b # 2\n"},
		{"a schedule is replaced whole", "schedule: every 2h\njitter: 1m\ntimezone: UTC\nrun: x\n", fields{"trigger": "webhook"}, "trigger:\n  webhook: {}\nrun: x\n"},
		{"a watch is replaced whole", "trigger: {page: {url: 'http://localhost/', regex: a, every: 1h}}\nrun: x\n", fields{"trigger": "file", "watch": "go"},
			"trigger: {file: {path: go}}\nrun: x\n"},
		{"a webhook is replaced whole", "trigger: {webhook: {secret_env: S}}\nrun: x\n", fields{"trigger": "schedule", "schedule": "0 3 * * *", "timezone": "UTC"},
			"schedule: \"0 3 * * *\"\ntimezone: UTC\nrun: x\n"},
		{"a watch keeps its other keys", "trigger:\n  file: {path: a, contains: b, max_bytes: 9}\nrun: x\n", fields{"watch": "c", "watch_for": "regex"},
			"trigger:\n  file: {path: c, max_bytes: 9, regex: b}\nrun: x\n"},
		{"a short watch grows", "trigger:\n  file: a\nrun: x\n", fields{"watch_for": "changed"}, "trigger:\n  file: {path: a, changed: true}\nrun: x\n"},
		{"authority that is left alone stays", "trigger: {webhook: {secret_env: S}}\nworkspace: current\nrun: x\n", fields{"run": "z", "trigger": "webhook", "workspace": "current"},
			"trigger: {webhook: {secret_env: S}}\nworkspace: current\nrun: z\n"},
		{"and none is added", "prompt: x\nmodels: claude/a\n", fields{"prompt": "z", "workspace": ""}, "prompt: z\nmodels: claude/a\n"},
		{"a picked workspace is granted", "workspace: {mode: worktree, path: ., ref: main}\nrun: x\n", fields{"workspace": "current"}, "workspace: {mode: current}\nrun: x\n"},
		{"a short workspace grows", "workspace: isolated\nrun: x\n", fields{"workspace": "worktree", "workspace_ref": "main"}, "workspace: {mode: worktree, ref: main}\nrun: x\n"},
	} {
		t.Log(c.name)
		r.write("other.yaml", "run: x")
		r.write("job.yaml", head+c.before+tail)
		r.saveRecipe("job", r.openRecipe("job").Fields).is(http.StatusOK)
		r.wantRecipe("job.yaml", head+c.before+tail)
		r.saveRecipe("job", c.changes).is(http.StatusOK)
		r.wantRecipe("job.yaml", head+c.after+tail)
	}
}

func TestARequestThatCannotBeMeantIsRefused(t *testing.T) {
	r := newRig(t, fields{"a.yaml": okJob})
	r.saveRecipe("a", fields{"schedule": "every 1h"}).is(http.StatusBadRequest, "change `trigger` to schedule")
	r.saveRecipe("a", fields{"cron": "x"}).is(http.StatusBadRequest, "its fields are after, description,")
}

func TestCeilingsThatAreNotTheJobsOwn(t *testing.T) {
	r := newRig(t, fields{
		"settings.yaml": "kind: Settings\ndefaults: {budget: {max_turns: 7, max_actions: 5}}",
		"shared.yaml":   "kind: Budget\npool: {max_cost_usd_per_day: 3}",
		"heir.yaml":     "kind: Automation\nrun: x\n",
		"named.yaml":    "kind: Automation\nbudget: shared\nprompt: x\nmodels: claude/a\n",
	})
	r.saveRecipe("named", fields{"max_cost_usd": "1"}).is(http.StatusBadRequest, `comes from the Budget \"shared\"`)
	r.get("/api/studio/jobs/named").is(http.StatusOK, "max_wall_s`, after 1800", "at 200000 tokens", "at $25", "at 100 tool calls", "pool of shared, at $3 a day", "stall_after")
	r.saveRecipe("heir", fields{"max_cost_usd": "1"}).is(http.StatusOK, "max_turns`, at 7 model turns", "at 5 tool calls", "at $1")
}

func TestProblemsNameTheirFieldAndNothingIsWritten(t *testing.T) {
	const recipe = "kind: Automation\nschedule: every 2h\nbudget: {max_cost_usd: 5, max_actions: 9}\nphases:\n  - run: a\n  - run: b\n"
	r := newRig(t, fields{"job.yaml": recipe, "next.yaml": "after: job\nrun: x", "broken.yaml": "run: ["})
	for _, c := range []struct {
		changes fields
		want    string
	}{
		{fields{"schedule": "61 * * * *"}, "schedule:2"},
		{fields{"schedule": "every 1m"}, "schedule:2"},
		{fields{"timezone": "Mars/Base"}, "timezone:3"},
		{fields{"max_actions": "0"}, "max_actions:3"},
		{fields{"max_cost_usd": ""}, "max_cost_usd:3"},
		{fields{"max_wall_s": "soon"}, "max_wall_s:3"},
		{fields{"phases.1.run": ""}, "phases.1.run:6"},
		{fields{"trigger": "after", "after": "next"}, "after:2"},
		{fields{"trigger": "page", "watch": "nowhere"}, "watch:4"},
		{fields{"trigger": "file", "watch": "a", "watch_for": "regex", "watch_text": "("}, "watch_text:5"},
		{fields{"env": "x"}, "env:0"},
	} {
		got := decoded[opened](r.sendDraft("/api/studio/preview", view.Draft{Name: "job", Changes: c.changes}).is(http.StatusOK))
		if len(got.Problems) == 0 || got.Problems[0].Field == nil || got.Effect != nil {
			t.Errorf("%v gave %+v", c.changes, got.Problems)
			continue
		}
		p, line := got.Problems[0], 0
		if p.Line != nil {
			line = *p.Line
		}
		if fmt.Sprint(*p.Field, ":", line) != c.want || p.Hint == "" {
			t.Errorf("%v gave %s:%d: %s (%s), want %s", c.changes, *p.Field, line, p.Message, p.Hint, c.want)
		}
		r.saveRecipe("job", c.changes).is(http.StatusBadRequest, "nothing was saved")
	}
	r.wantRecipe("job.yaml", recipe)
	r.get("/api/studio/jobs/broken").is(http.StatusConflict, "broken.yaml:1: this recipe cannot be edited")
}

func TestEveryTemplateSavesSwitchedOff(t *testing.T) {
	r := newRig(t, nil)
	for _, template := range decoded[view.Templates](r.get("/api/studio/templates")).Templates {
		draft := view.Draft{Name: "my-" + template.ID, Template: template.ID}
		r.get("/api/studio/templates/"+template.ID).is(http.StatusOK, "the job needs a name")
		saved := decoded[opened](r.sendDraft("/api/studio/save", draft).is(http.StatusOK))
		j := r.site().Set.Job(draft.Name)
		if j == nil || j.Enabled || len(j.Problems) > 0 || j.Schedule.IsZero() != (len(saved.Effect.Upcoming) == 0) {
			t.Errorf("%s gave %+v", template.ID, j)
		}
		r.sendDraft("/api/studio/save", draft).is(http.StatusBadRequest, "there is already a job")
	}
}

func TestNamesStayInsideTheFolder(t *testing.T) {
	r := newRig(t, fields{"settings.yaml": "kind: Settings"})
	for _, name := range []string{"../out", "a/b", "/tmp/x", ".hidden", "_hidden", "A", "a.b", strings.Repeat("a", 65), "settings", ""} {
		r.sendDraft("/api/studio/save", view.Draft{Name: name, Template: "command"}).is(http.StatusBadRequest, "nothing was saved")
	}
	r.sendDraft("/api/studio/save", view.Draft{Name: "a", Template: "../settings"}).is(http.StatusNotFound)
	r.get("/api/studio/jobs/..%2Fsettings").is(http.StatusNotFound)
	if entries, _ := os.ReadDir(r.Source.Recipes); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	outside := filepath.Join(t.TempDir(), "far.yaml")
	r.check(os.WriteFile(outside, []byte("run: x"), 0o600))
	r.check(os.Symlink(outside, filepath.Join(r.Source.Recipes, "far.yaml")))
	r.get("/api/studio/jobs/far").is(http.StatusConflict, "outside the recipe folder")
}

func TestAPacksJobIsNotEdited(t *testing.T) {
	r := newRig(t, nil)
	r.check(os.MkdirAll(filepath.Join(r.Source.Recipes, "packs", "theirs"), 0o700))
	r.write("packs/theirs/job.yaml", "run: x")
	r.get("/api/studio/jobs/theirs_job").is(http.StatusConflict, "is in a pack")
}

func TestSecretsAreNeitherShownNorOverwritten(t *testing.T) {
	const recipe = `secrets: [PIN]
env:
  PIN: 4711
  API_TOKEN: "hunter\x32-quoted"  # was hunter2-quoted
run: curl https://me:swordfish@localhost/ -H hunter2-quoted
`
	r := newRig(t, fields{"job.yaml": recipe, "odd.yaml": "kind: Skil\n" + recipe})
	for _, name := range []string{"job", "odd"} {
		body := r.get("/api/studio/jobs/"+name).is(http.StatusOK, "it holds a secret").body
		if _, shown, _ := strings.Cut(body, `"fields"`); strings.Contains(shown, "hunter") || strings.Contains(shown, "swordfish") || strings.Contains(shown, ": 4711") {
			t.Errorf("a secret shows in %s", body)
		}
	}
	r.write("odd.yaml", "env: {API_TOKEN: &t \"hunter\\x32-quoted\"}\nrun: *t\n")
	r.get("/api/studio/jobs/odd").is(http.StatusOK, `"yaml":"# The text is not shown`)
	form := r.openRecipe("job").Fields
	form["description"] = "New"
	r.saveRecipe("job", form).is(http.StatusOK)
	r.saveRecipe("job", fields{"run": form["run"] + " -v"}).is(http.StatusBadRequest, "it holds a secret")
	r.wantRecipe("job.yaml", recipe+"description: New\n")
}

func TestAFileChangedSinceItWasOpenedIsAConflict(t *testing.T) {
	r := newRig(t, fields{"job.yaml": "run: a\n"})
	draft := view.Draft{Name: "job", Digest: r.openRecipe("job").Digest, Changes: fields{"run": "mine"}}
	r.write("job.yaml", "run: a # theirs\n")
	r.sendDraft("/api/studio/save", draft).is(http.StatusConflict, "has changed since it was opened")
	draft.Digest = ""
	r.sendDraft("/api/studio/save", draft).is(http.StatusBadRequest, "digest must be")
	r.wantRecipe("job.yaml", "run: a # theirs\n")
}

func TestThePolicyEditor(t *testing.T) {
	r := newRig(t, nil)
	save := func(otherwise string, changes ...studio.RuleChange) reply {
		digest := decoded[view.PolicyRecipe](r.get("/api/gate/policy").is(http.StatusOK)).Digest
		return r.sendDraft("/api/gate/policy/save", view.PolicyDraft{Digest: digest, Default: otherwise, Changes: changes})
	}
	save("", studio.RuleChange{List: "deny", Rule: "Bash(oops"}).is(http.StatusBadRequest, "policy.yaml:3")
	save("", studio.RuleChange{List: "blocklist.remove", Rule: "nothing"}).is(http.StatusBadRequest, "has no entry")
	save("", studio.RuleChange{List: "telemetry", Rule: "x"}).is(http.StatusBadRequest, "has no list")
	save("maybe").is(http.StatusBadRequest, "default")
	save("escalate", studio.RuleChange{List: "blocklist.add", Rule: "Bash(make:*)"}).is(http.StatusOK)
	r.wantRecipe("policy.yaml", "kind: Policy\ndefault: escalate\nblocklist:\n  add:\n    - Bash(make:*)\n")
	r.sendDraft("/api/gate/policy/save", view.PolicyDraft{Default: "approve"}).is(http.StatusConflict, "has changed")

	const head = "name: job\nrun: x\n---\nkind: Policy # ours\n"
	r.write("policy.yaml", head+"ask: Write\nallow: [Read, 'Bash(oops', Grep]\nverifier: {command: ./judge}\n")
	save("", studio.RuleChange{List: "ask", Rule: "Edit"}).is(http.StatusBadRequest, "policy.yaml:6")
	save("approve", studio.RuleChange{List: "ask", Rule: "Edit"}, studio.RuleChange{List: "allow", Rule: "Bash(oops", Remove: true}).is(http.StatusOK)
	r.wantRecipe("policy.yaml", head+"ask: [Write, Edit]\nallow: [Read, Grep]\nverifier: {command: ./judge}\n")

	r.write("policy.yaml", "run: x")
	r.get("/api/gate/policy").is(http.StatusConflict, "holds no Policy")
}
