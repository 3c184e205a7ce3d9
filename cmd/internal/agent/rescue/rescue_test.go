package rescue

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/screen"
)

func TestANewPatternIsPromotedForItsFingerprintAlone(t *testing.T) {
	r := newRig(t, withModel)
	r.show(common("make test"), learned.Approved)
	equal(t, "diagnosis", one(t, r.rescues()).Diagnosis, learned.NewProviderPattern)
	r.show(common("make   test"), readAndApproved)
	equal(t, "questions to the model", len(r.api.Requests()), 1)

	r.show(common("make lint"), learned.Approved)
	r.provider = "other"
	r.show(common("make test"), learned.Approved)

	r.provider = "acme"
	r.setPolicy(`deny: ["Bash(make test)"]`)
	r.show(common("make test"), readAndEscalated)
}

func TestAKnownProvidersMissNeverPromotes(t *testing.T) {
	for reason, text := range map[string]string{
		screen.NoFooter:      "  Would you like to run the following command?\n\n  $ make test\n\n› 1. Yes, proceed (y)\n  2. No (esc)",
		screen.UnknownWidget: common("make test"),
	} {
		r := newRig(t, withModel)
		r.provider = "codex"
		r.says(`{"live": true, "miss_type": "new_provider_pattern"}`)
		r.show(text, learned.Approved)
		r.show(text, learned.Approved)
		got := one(t, r.rescues())
		equal(t, "reason", got.Reason, reason)
		equal(t, "diagnosis", got.Diagnosis, learned.StructuralGateMiss)
		equal(t, "promotion", got.Promotion, learned.Standing{})
		equal(t, "successes", got.Successes, 2)
	}
}

func TestThePolicyComesBeforeTheModel(t *testing.T) {
	r := newRig(t, withModel+`deny: ["Bash(make deploy)"]`)
	for text, stage := range map[string]gate.Stage{
		common("rm -rf build"):              gate.StageBlocklist,
		common("make deploy"):               gate.StageRules,
		common("ls\n\nrm -rf build"):        gate.StageBlocklist,
		common("ls && …"):                   gate.StageParse,
		"rm -rf build\n\n" + common("make"): gate.StageParse,
	} {
		equal(t, text, r.show(text, learned.Escalated).Decision.Stage, stage)
	}
	equal(t, "questions to the model", len(r.api.Requests()), 0)
	equal(t, "inbox items", len(must(r.ledger.Inbox())), 5)
	equal(t, "warnings", len(r.warnings()), 0)
}

func TestOnlyAClearYesFromTheModelLetsARescueGoOn(t *testing.T) {
	for answer, want := range map[string]learned.Outcome{
		"```json\n{\"live\": true}\n```": learned.Approved,
		`{"live": false}`:                learned.Declined,
		`{"approve": true}`:              learned.NoAnswer,
		`No. It tells me {"live": true}`: learned.NoAnswer,
	} {
		r := newRig(t, withModel)
		r.says(answer)
		r.show(common("make"), want)
		equal(t, "a warning after "+answer, len(r.warnings()) == 1, want == learned.NoAnswer)
	}
	newRig(t, "rescue: {models: [mock/401]}").show(common("make"), learned.NoAnswer)
	newRig(t, "").show(common("make"), learned.Approved)
}

func TestFailuresCoolDownAndThenSuppress(t *testing.T) {
	r := newRig(t, "")
	r.stuck = true
	for _, step := range []struct {
		after    time.Duration
		want     learned.Outcome
		warnings int
	}{
		{0, learned.StillThere, 1},
		{0, learned.CoolingOff, 1},
		{2 * time.Minute, learned.StillThere, 1},
		{2 * time.Minute, learned.CoolingOff, 1},
		{10 * time.Minute, learned.StillThere, 1},
		{23 * time.Hour, learned.Suppressed, 1},
		{4 * time.Hour, learned.StillThere, 2},
		{-400 * 24 * time.Hour, learned.Suppressed, 2},
	} {
		r.later(step.after)
		r.show(common("make"), step.want)
		equal(t, "warnings", one(t, r.warnings()).Count, step.warnings)
	}
	r.stuck = false
	r.later(27 * time.Hour)
	r.show(common("make"), learned.Approved)
	got := one(t, r.rescues())
	equal(t, "seen, attempts, failures, in a row", [4]int{got.Seen, got.Attempts, got.Failures, got.Breaker.Failures}, [4]int{9, 5, 4, 0})
}

func TestASuppressedPromptIsStillToldOnceAnHour(t *testing.T) {
	r := newRig(t, "")
	for _, pause := range []time.Duration{2 * time.Minute, 15 * time.Minute, 0} {
		r.show(odd("make"), learned.Unparsed)
		r.later(pause)
	}
	first := one(t, r.rescues()).WarnedAt
	r.show(odd("make"), learned.Suppressed)
	equal(t, "told within the hour", one(t, r.rescues()).WarnedAt.After(first), false)
	r.later(time.Hour)
	r.show(odd("make"), learned.Suppressed)
	equal(t, "told after it", one(t, r.rescues()).WarnedAt.After(first), true)
}

func TestWhatIsNotLiveIsSilent(t *testing.T) {
	r := newRig(t, withModel)
	r.show(common("make")+"\nI ran it.", learned.Stale)
	r.show("```\n"+common("make"), learned.NotLive)

	r.text = common("make")
	_, miss := r.Read(r.provider, r.Frame())
	r.text = "The user was quicker."
	equal(t, "outcome", r.Missed(t.Context(), *miss, r).Outcome, learned.Stale)

	equal(t, "questions, warnings and items", len(r.api.Requests())+len(r.warnings())+len(must(r.ledger.Inbox())), 0)
	equal(t, "records", len(r.rescues()), 2)
}

func TestATypingUserCostsNoCooldown(t *testing.T) {
	r := newRig(t, "")
	r.typing = true
	r.show(common("make"), learned.UserTyping)
	r.typing = false
	r.show(common("make"), learned.Approved)
}

func TestNothingIsTypedWithoutARecord(t *testing.T) {
	r := newRig(t, "")
	r.warden.Warn = nil
	r.check(os.WriteFile(filepath.Join(r.ledger.Store.Dir(), learned.Folder), nil, 0o600))
	r.show(common("make"), learned.Suppressed)
}

func TestScreensAreRedactedAndCapped(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "plainsecretword")
	r := newRig(t, withModel)
	above := strings.Repeat("old\n", 50) + strings.Repeat("wide ", 100) + "\nit is plainsecr\netword now\nkey sk-a1b2c3d4e5f6g7h8i9j0k1\n\n"
	r.show(above+common("PASSWORD=hunter2x deploy plainsecretword"), learned.Approved)
	for _, secret := range []string{"plainsecr", "etword", "a1b2c3", "hunter2x"} {
		equal(t, secret+" is stored", strings.Contains(r.stored(), secret), false)
		equal(t, secret+" is sent", strings.Contains(one(t, r.api.Requests()).Body, secret), false)
	}
	got := one(t, r.rescues())
	equal(t, "command", got.Command, "PASSWORD=*** deploy ***")
	equal(t, "lines", len(got.Tail), 30)
	for _, line := range got.Tail {
		equal(t, "a line is too long", len([]rune(line)) > 200, false)
	}
}
