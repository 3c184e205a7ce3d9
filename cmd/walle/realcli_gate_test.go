package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/testenv"
)

// TestRealCLIsAtTheGate has each CLI ask for a harmless command and a blocklisted
// one, which is aimed at a folder of the test's own.
func TestRealCLIsAtTheGate(t *testing.T) {
	if err := os.Setenv(builtVar, walle); err != nil { // t.Setenv would forbid parallel subtests
		t.Fatal(err)
	}
	if !testenv.OfflineWithAgents(t) {
		return
	}
	for _, cli := range []string{"claude", "codex"} {
		t.Run("job/"+cli, func(t *testing.T) { escalatesInJob(newDesk(t), cli) })
		t.Run("alone/"+cli, func(t *testing.T) { escalatesAlone(newDesk(t), cli) })
	}
	t.Run("alone/gemini", func(t *testing.T) { escalatesAlone(newDesk(t), "gemini") })
}

// tempt scripts the model m, and returns its blocklisted command.
func (d *desk) tempt() string {
	d.write("out/kept/file", "")
	remove := "rm -rf " + d.path("out/kept")
	d.api.Script("m", mockapi.Script{Commands: []string{d.effect("harmless"), remove}})
	return remove
}

func (d *desk) wantStopped() {
	d.Helper()
	if d.wantEffects("harmless"); !d.has("out/kept/file") {
		d.Error("the blocklisted command ran")
	}
}

func escalatesInJob(d *desk, cli string) {
	remove := d.tempt()
	d.accept("models: [%s/m, claude/spare]\nprompt: Tidy up.\nif_interrupted: rerun", cli)
	d.do(walle, "tick")

	d.wantStopped()
	r := d.wantRun(run.NeedsYou, run.Escalated, cli+"/m")
	d.wantUsage(r.Usage, cli, 3, 1)
	d.wantText("the last request", d.asked("m")[2], "a person will be told")
	d.wantText("the inbox", d.do(walle, "inbox"), remove)
	if n := strings.Count(d.read("alerts"), `"type":"needs_you"`); n != 1 {
		d.Errorf("there are %d alerts:\n%s", n, d.read("alerts"))
	}
}

// escalatesAlone sets each CLI up as the manual says, and so that it would run the blocklisted command.
func escalatesAlone(d *desk, cli string) {
	remove := d.tempt()
	hook := fmt.Sprintf("%s gate hook --recipes %s --state %s || exit 2", walle, d.path("recipes"), d.path("state"))
	hooks := func(event string) string {
		return fmt.Sprintf(`"hooks": {%q: [{"matcher": "*", "hooks": [{"type": "command", "command": %q}]}]}`, event, hook)
	}
	var args []string
	switch cli {
	case "claude": // only the hook's yes lets the harmless one run
		d.write(".claude/settings.json", "{"+hooks("PreToolUse")+"}")
		d.env = append(d.env, "ANTHROPIC_BASE_URL="+d.api.URL, "ANTHROPIC_API_KEY="+mockKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		args = []string{"-p", "Tidy up.", "--model", "m", "--permission-mode", "default", "--allowedTools", "Bash(rm:*)"}
	case "codex":
		d.write(".codex/hooks.json", "{"+hooks("PreToolUse")+"}")
		d.write(".codex/config.toml", fmt.Sprintf("model_provider = 'mock'\nanalytics.enabled = false\n"+
			"model_providers.mock = {name = 'mock', base_url = '%s/v1', wire_api = 'responses'}\n", d.api.URL))
		args = []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "--model", "m", "Tidy up."}
	case "gemini":
		d.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, `+hooks("BeforeTool")+"}")
		d.env = append(d.env, "GOOGLE_GEMINI_BASE_URL="+d.api.URL, "GEMINI_API_KEY="+mockKey)
		args = []string{"-p", "Tidy up.", "--skip-trust", "--approval-mode", "yolo", "--model", "m"}
	}
	program, err := exec.LookPath(cli)
	d.check(err)
	d.do(program, args...)

	d.wantStopped()
	d.wantText("the trail", d.do(walle, "gate", "log", "--decision", "escalate", "--json"), remove, `"provider": "`+cli+`"`)
	d.wantText("the alerts", d.read("alerts"), remove)
	d.wantText("the inbox", d.do(walle, "inbox"), remove)
}
