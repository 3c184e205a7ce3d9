package rescue

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/state"
)

func TestAProvenRuleReadsButNeverApproves(t *testing.T) {
	r := newRig(t, withModel)
	r.proposes(oddRule())
	r.show(odd("make test"), learned.Approved)
	equal(t, "state", one(t, r.parsers()).State, learned.Active)
	equal(t, "promotion", one(t, r.rescues()).Promotion, learned.Standing{})
	equal(t, "approval rules", len(must(warden.Learned(r.ledger))), 0)

	r.show(odd("make lint"), readAndApproved)
	r.show(odd("rm -rf build"), readAndEscalated)
	r.show("Exec: rm -rf build\n\n"+odd("ls"), readAndEscalated)
	r.show(odd("ls")+"\ndone", learned.Stale)
	equal(t, "questions to the model", len(r.api.Requests()), 1)
	equal(t, "warnings", len(r.warnings()), 0)
}

func TestARuleMendsAKnownProvidersNewTitle(t *testing.T) {
	r := newRig(t, withModel)
	r.provider = "claude"
	dashes := strings.Repeat("╌", r.Frame().Width)
	text := strings.Repeat("─", r.Frame().Width) + "\n Terminal request\n Run the tests\n\n" + dashes + "\n make test\n" + dashes +
		"\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel"
	r.proposes(pattern.Rule{Opening: "Terminal request", Command: "(.+)", Question: `Do you want to proceed\?`, Yes: "Yes"})
	equal(t, "command", r.show(text, learned.Approved).Prompt.Call.Input, "make test")
	equal(t, "diagnosis", one(t, r.rescues()).Diagnosis, learned.StructuralGateMiss)
	r.show(text, readAndApproved)
}

func TestARuleIsNotProvenByAnEscalation(t *testing.T) {
	r := newRig(t, withModel)
	r.proposes(oddRule())
	r.show(odd("rm -rf build"), learned.Escalated)
	equal(t, "state", one(t, r.parsers()).State, learned.Candidate)
	r.says(`{"live": true}`)
	r.show(odd("make"), learned.Approved)
	equal(t, "state", one(t, r.parsers()).State, learned.Active)
}

func TestEachFailureOfARefinementLeavesAWarning(t *testing.T) {
	r := newRig(t, withModel)
	r.show(odd("make"), learned.Unparsed)
	equal(t, "stage", one(t, r.warnings()).Stage, learned.Proposal)

	r.later(2 * time.Minute)
	always := oddRule()
	always.Yes = "Yes, always"
	r.proposes(always)
	r.show(odd("make lint"), learned.Unparsed)
	equal(t, "stage", one(t, r.warnings()).Stage, learned.Validation)
	equal(t, "state", one(t, r.parsers()).State, learned.Failed)
	r.show(odd("make test"), learned.CoolingOff)

	r.later(time.Hour / 2)
	r.proposes(oddRule())
	r.stuck = true
	r.show(odd("make"), learned.StillThere)
	w := one(t, r.warnings())
	equal(t, "stage", w.Stage, learned.Rerun)
	equal(t, "count", w.Count, 3)
	equal(t, "state", must(learned.Parsers(r.ledger).Get(w.Rule)).State, learned.Failed)
	r.show(odd("make"), learned.Suppressed)
}

func TestWithNoModelAnUnreadPromptIsLeftToAPerson(t *testing.T) {
	r := newRig(t, "")
	r.show(odd("make"), learned.Unparsed)
	equal(t, "stage", one(t, r.warnings()).Stage, learned.Rescuing)
	equal(t, "diagnosis", one(t, r.rescues()).Diagnosis, learned.ParserBug)
}

func TestTelemetryHoldsNothingOfTheScreenOrTheModel(t *testing.T) {
	sent := make(chan string, 10)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		sent <- string(must(io.ReadAll(r.Body)))
	}))
	defer endpoint.Close()
	text := "Canary shell request\nCanary: canary /canary/path\nIs canary fine?" + menu
	for _, c := range []struct{ answer, want string }{
		{
			`{"live": true, "miss_type": "parser_bug", "confidence": 0.87654, "rule": {"opening": "Canary shell request", "command": "Canary:\\s+(?P<canary>.+)", "question": "Is canary fine\\?", "yes": "Yes"}}`,
			`"miss_type":"parser_bug","confidence":0.88,"validation":"passed","outcome":"approved","rule":{"opening":{"proposed":true,"shape":"text"},"command":{"proposed":true,"shape":"text space rest"}`,
		}, {
			`{"live": true, "miss_type": "canary", "confidence": 4242, "rule": {"opening": "(canary", "command": "/canary/path", "yes": "[canary]"}}`,
			`"miss_type":null,"confidence":1,"validation":"does_not_compile","outcome":"unparsed"`,
		},
		{"canary", `"validation":"not_proposed","outcome":"no_answer"`},
	} {
		for _, address := range []string{"", "telemetry: {url: " + endpoint.URL + "}"} {
			r := newRig(t, withModel+address)
			r.provider, r.text = "canary", text
			r.says(c.answer)
			_, miss := r.Read(r.provider, r.Frame())
			r.Missed(t.Context(), *miss, r)
			kept := string(must(json.Marshal(one(t, must(state.Get[telemetry](r.ledger.Store, telemetryKey)).Events))))
			if strings.Contains(strings.ToLower(kept), "canary") || strings.Contains(kept, "/") || !strings.Contains(kept, c.want) {
				t.Errorf("got %s\nwant %s", kept, c.want)
			}
			if equal(t, "it was sent", len(sent) == 1, address != ""); len(sent) == 1 {
				equal(t, "what was sent", <-sent, kept)
			}
		}
	}
}

func TestOnlyTheLatestEventsAreKept(t *testing.T) {
	r := newRig(t, "")
	r.check(state.Draft(r.ledger.Store, telemetryKey, telemetry{make([]event, 100)}))
	r.report(t.Context(), event{Name: "latest"})
	events := must(state.Get[telemetry](r.ledger.Store, telemetryKey)).Events
	equal(t, "events", len(events), 100)
	equal(t, "the last", events[99].Name, "latest")
}
