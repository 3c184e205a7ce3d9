package warden

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestAVerifiersAnswerStandsForTenMinutes(t *testing.T) {
	w := newWarden(t, spec.Policy{File: filepath.Join(t.TempDir(), "policy.yaml"), Verifier: spec.Verifier{Command: spec.Command{Script: "false"}, Timeout: time.Minute}})
	want(t, w, bash("make"), gate.Escalate, gate.StageVerifier)
	entries, err := Trail(w.ledger, 1, all)
	must(t, err)
	synctest.Test(t, func(t *testing.T) {
		w.ledger.Clock = clock.StartingAt(entries[0].At.Add(10 * time.Minute))
		before := w.recall(entries[0].Answered)
		time.Sleep(time.Millisecond)
		if after := w.recall(entries[0].Answered); before == nil || after != nil {
			t.Errorf("it recalls %v, and then %v", before, after)
		}
	})
}

func TestTheTrailIsMovedAsideAt4MiB(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gate.log")
	must(t, appendTo(path, make([]byte, 4<<20-1)))
	_, before := os.Stat(path + ".1")
	must(t, appendTo(path, []byte("x")))
	if _, after := os.Stat(path + ".1"); before == nil || after != nil {
		t.Errorf("a byte short, the older file gives %v, and then %v", before, after)
	}
}

func TestAnEscalationWaitsFiveSecondsOnAChannel(t *testing.T) {
	waited := testenv.Patience(t, func(t *testing.T, url string) {
		settings := spec.Settings{Channels: map[string]spec.Channel{"phone": {Address: spec.Address{URL: url}}}}
		_ = New(ledger.Open(t.TempDir(), 0), t.TempDir(), spec.Policy{}, settings).Alert(t.Context(), bash("reboot"), gate.Decision{Decision: gate.Escalate})
	})
	if waited != 5*time.Second {
		t.Errorf("it waited %v", waited)
	}
}

func TestAQuestionIsCutOffAt200000TokensOrADollar(t *testing.T) {
	for usage, over := range map[string]bool{
		`{"input_tokens":200000,"output_tokens":0,"cost_usd":1}`: false,
		`{"input_tokens":200001,"output_tokens":0,"cost_usd":0}`: true,
		`{"input_tokens":1,"output_tokens":0,"cost_usd":1.01}`:   true,
	} {
		w, warned := newWarden(t, spec.Policy{}), false
		w.Warn = func(err error) { warned = strings.Contains(err.Error(), "over budget") }
		model := spec.Provider{Name: "p", Type: spec.CommandProvider, Command: spec.Command{Script: "echo '" + usage + `' >"$WALLE_USAGE_FILE"; echo APPROVE`}}
		if _, err := w.Ask(t.Context(), []spec.Route{{Provider: model, Model: "m"}}, "Well?", time.Minute); err != nil || warned != over {
			t.Errorf("%s is over the budget: %t, %v", usage, warned, err)
		}
	}
}

func TestAVerifiersAnswerIsLookedForInTheLast256KiB(t *testing.T) {
	w := newWarden(t, spec.Policy{})
	w.audit(bash("make"), gate.Decision{Decision: gate.Approve}, "key")
	entry, err := os.ReadFile(w.ledger.AuditPath())
	must(t, err)
	must(t, appendTo(w.ledger.AuditPath(), fmt.Appendf(nil, "\n%*s", 256<<10-len(entry), "")))
	before := w.recall("key")
	must(t, appendTo(w.ledger.AuditPath(), []byte("\n")))
	if after := w.recall("key"); before == nil || after != nil {
		t.Errorf("it recalls %v, and a byte later %v", before, after)
	}
}
