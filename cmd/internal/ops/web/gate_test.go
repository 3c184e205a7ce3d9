package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
)

func TestClaimsAreReviewed(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	claim, err := memory.Propose(r.site().Ledger, memory.Claim{Category: "TEST_FAILURE", RootCause: "the total was rounded twice", Project: "/src/shop"})
	r.check(err)
	r.get("/api/memory").is(http.StatusOK, `"proposed":[{"id":"`+claim.ID)
	r.post("/api/memory/"+claim.ID+"/attest", `{"note":"seen it"}`).is(http.StatusOK, `"state":"attested"`, "seen it")
	r.post("/api/memory/"+claim.ID+"/reject", "").is(http.StatusOK)
	r.get("/api/memory").is(http.StatusOK, `"attested":[]`, `"rejected":[{"id":"`+claim.ID)
}

func TestTheGate(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"policy.yaml": "kind: Policy\nallow: ['Bash(node:*)']\n"})
	r.get("/api/gate").is(http.StatusOK, `"allow":["Bash(node:*)"]`, `"deny":[]`, `"on":true`)
	r.get("/api/gate/log?decision=approve").is(http.StatusOK, `"entries":[]`)
	r.get("/api/gate/log?decision=perhaps").is(http.StatusBadRequest)

	l := r.site().Ledger
	r.check(learned.Warnings(l).Put("f1", func(w *learned.Warning, _ time.Time) { w.ID, w.Message = "f1", "the prompt stayed" }))
	r.check(learned.Rescues(l).Put("f1", func(rescue *learned.Rescue, now time.Time) {
		*rescue = learned.Rescue{Fingerprint: "f1", Promotion: learned.Standing{State: learned.Active, Since: now}}
	}))
	r.get("/api/approval-ai-refinement/warnings").is(http.StatusOK, "the prompt stayed")
	r.post("/api/approval-ai-refinement/warnings/f1/dismiss", "").is(http.StatusOK, `"warnings":[]`)
	r.get("/api/gate/rescues").is(http.StatusOK, `"fingerprint":"f1"`)
	r.get("/api/gate/rules").is(http.StatusOK, `"id":"f1"`)
	if got := r.post("/api/gate/rules/..%2F..%2Fweb%2Flogins/remove", ""); got.status == http.StatusOK {
		t.Errorf("a path was taken for an id: %s", got.body)
	}
	r.post("/api/gate/rules/f1/remove", "").is(http.StatusOK, `"rules":[]`)

	r.write("policy.yaml", "kind: Policy\nalow: []\n")
	r.get("/api/gate").is(http.StatusOK, `"problems":[{`)
}
