package rescue

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/internal/testenv"
)

func TestWhatIsRecordedOfAScreen(t *testing.T) {
	r := newRig(t, "")
	line, command := strings.Repeat("é", 200), strings.Repeat("é", 500)
	lines := r.redactLines([]string{line, line + "é"})
	equal(t, "200 characters", lines[0], line)
	equal(t, "201", lines[1], line[len("é"):]+"…")
	recorded := func(input string) string { return r.redactCommand(screen.Prompt{Call: hook.Call{Input: input}}) }
	equal(t, "500 characters", recorded(command), command)
	equal(t, "501", recorded(command+"é"), command[len("é"):]+"…")
	word := strings.Repeat("a", 18) + "1"
	equal(t, "runs of 19 and 20", r.redact(word+" a"+word), word+" ***")
}

func TestACommandOfUpTo500BytesIsLearned(t *testing.T) {
	r := newRig(t, strict)
	most := "make " + strings.Repeat("a", 495)
	for _, command := range []string{most, most + "a"} {
		r.ApprovedByHand(screen.Prompt{Call: hook.Call{Tool: "Bash", Input: command, Dir: "/project"}}, gate.Decision{Decision: gate.Escalate})
	}
	equal(t, "noted", one(t, must(learned.Signals(r.ledger).All())).Input, most)
}

func TestCtrlCIsAnObjectionForTenSeconds(t *testing.T) {
	for after, want := range map[time.Duration]bool{10 * time.Second: true, 10*time.Second + time.Millisecond: false} {
		r := newRig(t, "")
		r.check(warden.Learn(r.ledger, "Bash(make)", ""))
		synctest.Test(t, func(t *testing.T) {
			r.approved(gate.Decision{Stage: warden.StageLearned, Rule: "Bash(make)"}, rules{})
			time.Sleep(after)
			r.Interrupted(0)
			equal(t, "retired after "+after.String(), !one(t, must(warden.Learned(r.ledger))).Active(), want)
		})
	}
}

func TestAModelHasAMinute(t *testing.T) {
	r := newRig(t, withModel)
	equal(t, "waited", testenv.Patience(t, func(t *testing.T, _ string) {
		r.t = t
		r.show(common("make"), learned.NoAnswer)
	}), time.Minute)
}

func TestTelemetryHasThreeSeconds(t *testing.T) {
	r := newRig(t, "")
	r.warden.Warn = nil
	equal(t, "waited", testenv.Patience(t, func(t *testing.T, url string) {
		r.policy.Telemetry.URL = url
		r.report(t.Context(), event{})
	}), 3*time.Second)
}
