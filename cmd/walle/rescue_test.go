package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/internal/mockapi"
)

const (
	acmeMenu = "\n\n> 1. Yes, always\n  2. Yes\n  3. No"
	acmeRule = `{"live": true, "rule": {"opening": "Acme shell request", "command": "Exec: (.+)", "yes": "Yes"}}`
)

func gateView[V any](d *desk, command string) (v V) {
	d.check(json.Unmarshal([]byte(d.do(walle, "gate", command, "--json", "--now", d.now.Format(time.RFC3339))), &v))
	return v
}

// awaitRule waits until the one learned rule is of a kind and in a state.
func (s *seat) awaitRule(kind string, state learned.State) {
	s.Helper()
	s.await("a rule that is "+string(state), func() bool {
		rules := gateView[view.Learned](s.desk, "rules").Rules
		return len(rules) == 1 && rules[0].Kind == kind && rules[0].State == state
	})
}

func (s *seat) awaitRescue(outcome learned.Outcome) {
	s.Helper()
	s.await("a rescue that is "+string(outcome), func() bool {
		rescues := gateView[view.Rescues](s.desk, "rescues").Rescues
		return len(rescues) > 0 && rescues[0].Outcome == outcome
	})
}

func TestRescueAnswersAnUnknownCLI(t *testing.T) {
	s := newDesk(t).shadow("acme")
	s.show("Run this command?\n$ ls" + acmeMenu + "\n\nThat is what the file says.")
	s.awaitRescue(learned.Stale)
	s.show("Run this command?\n$ make test" + acmeMenu)
	s.awaitKeys("2")
	s.show("Testing.")
	s.awaitRule("fingerprint", learned.Active)

	s.show("Run this command?\n$ git push --force" + acmeMenu)
	s.awaitBells(1)
	s.show("Tip: this is still the same prompt.\n\nRun this command?\n$ git push --force" + acmeMenu)
	time.Sleep(500 * time.Millisecond) // for several looks
	s.show("Stopped.")
	s.await("an empty inbox", func() bool { return s.inboxSize() == 0 })
	s.quit()
	s.wantKeys("2")
	s.wantTrail("approve default make test", "escalate blocklist git push --force")
}

func TestRescueRingsForEachPromptThatItLeaves(t *testing.T) {
	s := newDesk(t).shadow("acme")
	s.show("Use the tool docs.search?" + acmeMenu)
	s.awaitBells(1)
	s.press("2")
	s.show("Use the tool docs.fetch?" + acmeMenu)
	s.awaitRescue(learned.CoolingOff)
	s.awaitBells(2)
	s.quit()
	s.wantKeys("2")
}

func TestRescueLearnsAParserRuleAndCtrlCRetiresIt(t *testing.T) {
	d := newDesk(t)
	d.api.Script("reader", mockapi.Script{Text: acmeRule})
	d.write("recipes/policy.yaml", "kind: Policy\nrescue: {models: [local/reader]}\n---\n"+
		"kind: Provider\nname: local\ntype: openai\nprices: {input: 0, output: 0}\nbase_url: "+d.api.URL+"/v1\n")
	s := d.shadow("acme")
	s.show("Acme shell request\nExec: make test" + acmeMenu)
	s.awaitKeys("2")
	s.show("Testing.")
	s.awaitRule("parser", learned.Active)

	s.show("Acme shell request\nExec: make install" + acmeMenu)
	s.awaitKeys("22")
	s.show("Installing.")
	s.press("\x03")
	s.awaitRule("parser", learned.Retired)

	s.show("Acme shell request\nExec: make install" + acmeMenu)
	s.awaitRescue(learned.Suppressed)
	s.quit()
	s.wantKeys("22\x03")
	if asked := d.asked("reader"); len(asked) != 1 {
		t.Errorf("the model was asked %d times, want once", len(asked))
	}
}

func TestRescueLearnsFromApprovalsByHand(t *testing.T) {
	d := newDesk(t)
	d.write("recipes/policy.yaml", "kind: Policy\ndefault: escalate\n")
	s := d.shadow("claude")
	for n := 1; n <= learned.Threshold; n++ {
		s.show(promptFor(t, "claude", "make test"))
		s.awaitBells(n)
		s.press("1")
		s.awaitKeys(strings.Repeat("1", n))
		s.show("Testing.")
		s.await("the signal", func() bool {
			signals := gateView[view.Learned](d, "rules").Signals
			return len(signals) == 1 && signals[0].Approvals == n
		})
	}
	d.do(walle, "tick", "--now", d.now.Add(time.Minute).Format(time.RFC3339))
	s.awaitRule("approval", learned.Active)

	s.show(promptFor(t, "claude", "make test"))
	s.awaitKeys("1111")
	s.show("Testing.")
	s.press("\x03")
	s.awaitRule("approval", learned.Retired)
	s.quit()
}
