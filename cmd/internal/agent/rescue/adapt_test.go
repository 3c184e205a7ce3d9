package rescue

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

const strict = "default: escalate\n"

func codex(command string) string {
	return "  Would you like to run the following command?\n\n  $ " + command +
		"\n\n› 1. Yes, proceed\n  2. No (esc)\n\n  Press enter to confirm or esc to cancel"
}

// byHand has a person approve an escalated command some times.
func (r *rig) byHand(command string, times int) {
	r.t.Helper()
	r.provider = "codex"
	for range times {
		got := r.show(codex(command), readAndEscalated)
		r.ApprovedByHand(*got.Prompt, got.Decision)
	}
}

func (r *rig) upkeep() []warden.LearnedRule {
	r.t.Helper()
	r.check(Upkeep(r.ledger, r.recipes))
	equal(r.t, "ripe after upkeep", Ripe(r.ledger), false)
	return must(warden.Learned(r.ledger))
}

func TestApprovalsByHandBecomeAnExactRule(t *testing.T) {
	r := newRig(t, strict)
	r.byHand("make test", 2)
	equal(t, "ripe", Ripe(r.ledger), false)
	equal(t, "rules", len(r.upkeep()), 0)
	r.byHand("make test", 1)
	equal(t, "ripe", Ripe(r.ledger), true)
	equal(t, "rule", one(t, r.upkeep()).Rule, "Bash(make test)")
	equal(t, "it outlasts upkeep", one(t, r.upkeep()).Active(), true)
	r.show(codex("make test"), readAndApproved)
	r.show(codex("make test install"), readAndEscalated)
	r.show(codex("make test && make install"), readAndEscalated)
}

func TestAnEditByHandBecomesARuleForThatFile(t *testing.T) {
	r := newRig(t, strict)
	write := func(file string) hook.Call { return hook.Call{Tool: "Write", Input: file, Dir: "/project"} }
	for range 3 {
		r.ApprovedByHand(screen.Prompt{Call: write("notes.txt")}, gate.Decision{Decision: gate.Escalate})
	}
	equal(t, "rule", one(t, r.upkeep()).Rule, "Edit(//project/notes.txt)")
	equal(t, "it outlasts upkeep", one(t, r.upkeep()).Active(), true)
	equal(t, "that file", r.warden.Judge(t.Context(), warden.Question{Call: write("notes.txt")}).Stage, warden.StageLearned)
	equal(t, "another", r.warden.Judge(t.Context(), warden.Question{Call: write("main.go")}).Decision, gate.Escalate)
}

func TestOldApprovalsDoNotCount(t *testing.T) {
	r := newRig(t, strict)
	r.byHand("make test", 2)
	r.byHand("make lint", 1)
	r.later(30*24*time.Hour + time.Hour)
	r.byHand("make test", 1)
	equal(t, "rules", len(r.upkeep()), 0)
	equal(t, "signal left", one(t, must(learned.Signals(r.ledger).All())).Input, "make test")
}

func TestSomeApprovalsTeachNothing(t *testing.T) {
	r := newRig(t, strict+"deny: [\"Bash(make deploy:*)\"]\nask: [\"Bash(git push:*)\"]")
	for _, command := range []string{"rm -rf build", "make deploy", "git push", "ls *", "TOKEN=abcdef123 make", "deploy -k sk-a1b2c3d4e5f6g7h8i9j0k1"} {
		r.byHand(command, 3)
	}
	call, escalated := hook.Call{Tool: "Bash", Input: "make"}, gate.Decision{Decision: gate.Escalate}
	r.ApprovedByHand(screen.Prompt{Call: call, Cut: true}, escalated)
	r.ApprovedByHand(screen.Prompt{Call: call, Others: []string{"ma ke"}}, escalated)
	r.ApprovedByHand(screen.Prompt{Call: call}, gate.Decision{Decision: gate.Approve})
	r.ApprovedByHand(screen.Prompt{Call: call}, gate.Decision{Decision: gate.Escalate, Stage: gate.StageRules})
	equal(t, "signals", len(must(learned.Signals(r.ledger).All())), 0)

	r.byHand("make test", 3)
	r.setPolicy(strict + `deny: ["Bash(make:*)"]`)
	equal(t, "rules after a later deny", len(r.upkeep()), 0)
}

func TestCtrlCRetiresAnApprovalRuleUntilItIsRemoved(t *testing.T) {
	r := newRig(t, strict+`allow: ["Bash(ls)"]`)
	r.byHand("make test", 3)
	r.upkeep()

	r.show(codex("make test"), readAndApproved)
	r.later(11 * time.Second)
	r.Interrupted(0)
	r.show(codex("make test"), readAndApproved)
	r.show(codex("ls"), readAndApproved)
	r.Interrupted(0)

	r.show(codex("make test"), readAndApproved)
	r.later(time.Minute) // the watcher was waiting for a verifier
	r.Interrupted(time.Minute - 9*time.Second)
	r.byHand("make test", 3)
	equal(t, "why", one(t, r.upkeep()).Why, learned.Interrupted)
	r.show(codex("make test"), readAndEscalated)
}

func TestCtrlCRetiresWhatReadThePrompt(t *testing.T) {
	for name, text := range map[string]string{"parser": odd("make"), "fingerprint": common("make")} {
		for _, reused := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, withModel)
				r.proposes(oddRule())
				if r.show(text, learned.Approved); reused {
					r.show(text, readAndApproved)
				}
				r.Interrupted(0)
				r.later(30*24*time.Hour - time.Hour)
				r.show(text, learned.Suppressed)
				equal(t, "questions to the model", len(r.api.Requests()), 1)
				r.later(2 * time.Hour)
				r.show(text, learned.Approved)
				r.show(text, readAndApproved)
			})
		}
	}
}

func TestUpkeepRetiresRulesThatNoLongerPass(t *testing.T) {
	r := newRig(t, strict+`deny: ["Bash(make deploy)"]`)
	for _, rule := range []string{"Bash(make test)", "Bash(make deploy)", "Bash(rm -rf build)", "Bash(make:*)", "Bash"} {
		r.check(warden.Learn(r.ledger, rule, ""))
	}
	for id, opening := range map[string]string{"good": "Acme shell request", "broken": "Acme (shell", "wide": ".*"} {
		r.check(learned.Parsers(r.ledger).Put(id, func(p *learned.Parser, _ time.Time) {
			p.ID, p.Rule, p.State = id, oddRule(), learned.Active
			p.Rule.Opening = opening
		}))
	}
	r.check(os.WriteFile(filepath.Join(r.ledger.Store.Dir(), learned.Folder, "parsers", "torn.json"), []byte("{"), 0o600))
	r.upkeep()
	for _, rule := range r.upkeep() {
		equal(t, rule.Rule+" is active", rule.Active(), rule.Rule == "Bash(make test)")
	}
	for _, p := range r.parsers() {
		equal(t, p.ID+" is active", p.State == learned.Active, p.ID == "good")
	}
	equal(t, "warnings", len(r.warnings()), 6)
	equal(t, "set aside", len(must(r.ledger.Store.Quarantined())), 1)
}

func TestARuleThatThereIsNoRoomForLeavesAWarning(t *testing.T) {
	r := newRig(t, strict)
	r.check(state.Draft(r.ledger.Store, "gate/learned", struct {
		Rules []warden.LearnedRule `json:"rules"`
	}{slices.Repeat([]warden.LearnedRule{{RetiredAt: r.ledger.Clock.Now()}}, 200)}))
	r.byHand("make test", 3)
	equal(t, "rules", len(r.upkeep()), 200)
	equal(t, "stage", one(t, r.warnings()).Stage, learned.Upkeep)
}

func BenchmarkRipe(b *testing.B) {
	l := ledger.Open(b.TempDir(), 0)
	for b.Loop() {
		Ripe(l)
	}
}
