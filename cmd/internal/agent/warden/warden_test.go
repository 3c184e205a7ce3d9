package warden

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

func newWarden(t *testing.T, p spec.Policy) *Warden {
	w := New(ledger.Open(t.TempDir(), 0), t.TempDir(), p, spec.Settings{})
	w.Warn = func(err error) { t.Error(err) }
	return w
}

func bash(command string, others ...string) Question {
	return Question{Call: hook.Call{Tool: "Bash", Input: command, Dir: "/project"}, Others: others, Source: FromShadow}
}

func want(t *testing.T, w *Warden, q Question, verdict gate.Verdict, stage gate.Stage) gate.Decision {
	t.Helper()
	d := w.Judge(t.Context(), q)
	if d.Decision != verdict || d.Stage != stage {
		t.Errorf("%q: got %+v, want %s by %s", q.Call.Input, d, verdict, stage)
	}
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func all(Entry) bool { return true }

func TestEveryReadingMustPass(t *testing.T) {
	asked := filepath.Join(t.TempDir(), "asked")
	w := newWarden(t, spec.Policy{
		File: asked, Allow: []string{"Bash(make:*)"},
		Verifier: spec.Verifier{Command: spec.Command{Script: "cat >> asked"}, Timeout: time.Minute},
	})
	want(t, w, bash("echo a rm -rf b", "echo a\nrm -rf b"), gate.Escalate, gate.StageBlocklist)
	cut := bash("make")
	cut.Cut = true
	want(t, w, cut, gate.Escalate, gate.StageParse)
	w.Judge(t.Context(), bash("make a touch b", "make a\ntouch b", "make atouch b"))
	if text, _ := os.ReadFile(asked); strings.Count(string(text), "\n") != 1 || !strings.Contains(string(text), `"make a\ntouch b"`) {
		t.Errorf("the verifier was asked: %s", text)
	}
}

func TestLearnedRules(t *testing.T) {
	w := newWarden(t, spec.Policy{Escalate: true, Deny: []string{"Bash(make deploy)"}})
	for _, rule := range []string{"Bash(make test)", "Bash(make deploy)", "Bash(rm -rf old)"} {
		must(t, Learn(w.ledger, rule, "approved by hand"))
	}
	want(t, w, bash("make deploy"), gate.Escalate, gate.StageRules)
	want(t, w, bash("rm -rf old"), gate.Escalate, gate.StageBlocklist)
	id := LearnedID(want(t, w, bash("make test"), gate.Approve, StageLearned).Rule)

	must(t, Retire(w.ledger, id, "interrupted"))
	must(t, Learn(w.ledger, "Bash(make test)", "again"))
	want(t, w, bash("make test"), gate.Escalate, gate.StageDefault)
	must(t, Remove(w.ledger, id))
	if err := Remove(w.ledger, id); !errors.Is(err, ErrNoRule) {
		t.Errorf("a second removal gave %v", err)
	}

	must(t, ledger.Update(w.ledger, learnedKey, func(r *learned, _ bool) error {
		r.Rules = make([]LearnedRule, 199)
		return nil
	}))
	must(t, Learn(w.ledger, "Bash(make lint)", ""))
	if Learn(w.ledger, "Bash(make test)", "") == nil {
		t.Error("a rule past the limit was learned")
	}
}

func TestOnlyAPlainApprovalApproves(t *testing.T) {
	for answer, want := range map[string]string{
		"APPROVE": "", " **approve.**\n": "", "VETO: too wide": "too wide", "veto": "it gave no reason",
		"": "unclear", "APPROVE\nVETO: no": "unclear", "I do not APPROVE": "unclear", "APPROVED, if you must": "unclear",
	} {
		got, err := readAnswer(answer)
		if err != nil {
			got = "unclear"
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", answer, got, want)
		}
	}
}

func TestMask(t *testing.T) {
	t.Setenv("SOME_TOKEN", "fake-7Qx91abc")
	w := newWarden(t, spec.Policy{})
	for text, want := range map[string]string{
		"echo fake-7Qx91abc":                                 "echo ***",
		"API_KEY='fake-123456' make":                         "API_KEY='***' make",
		"tool --password=fake-123456 --name=kept":            "tool --password=*** --name=kept",
		"psql postgres://me:fake-123456@db/x":                "psql postgres://me:***@db/x",
		"curl -H 'Authorization: Bearer fake-12'":            "curl -H 'Authorization: Bearer ***'",
		"cd a/b&&(TOKEN=fake-123456 make)":                   "cd a/b&&(TOKEN=*** make)",
		"tool --api-key fake-123456 --name foobar":           "tool --api-key *** --name foobar",
		"mysql -pfake-123456 db":                             "mysql -p*** db",
		"curl -u me:fake-123456 a.test":                      "curl -u me:*** a.test",
		"curl -H 'X-Api-Key: fake-123456'":                   "curl -H 'X-Api-Key: ***'",
		`{"user":"somebody","password":"fake-123456","n":1}`: `{"user":"somebody","password":"***","n":1}`,
		`{"login": {"token": "fake-123456"}}`:                `{"login": {"token": "***"}}`,
		"API_KEY=$OTHER_KEY make":                            "API_KEY=$OTHER_KEY make",
	} {
		if got := w.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASecretThatIsCutInTwoIsStillHidden(t *testing.T) {
	t.Setenv("SOME_TOKEN", "fake-7Qx91abc")
	w := newWarden(t, spec.Policy{Escalate: true})
	for _, limit := range []int{200, maxQuote, maxField} {
		q := bash("make " + strings.Repeat("x", limit-15) + " fake-7Qx91abc and more")
		quote := w.Quote(q, w.Judge(t.Context(), q))
		if trail, _ := os.ReadFile(w.ledger.AuditPath()); strings.Contains(quote+string(trail), "fake-") {
			t.Errorf("cut at %d:\n%s\n%s", limit, quote, trail)
		}
	}
}

func TestTrailIsWholeUnderManyWritersAndBounded(t *testing.T) {
	w := newWarden(t, spec.Policy{})
	write := func(writers, each int) {
		var group sync.WaitGroup
		for writer := range writers {
			group.Go(func() {
				for i := range each {
					w.Record(bash(fmt.Sprint(writer, "-", i, strings.Repeat("x", maxField))), gate.Decision{Decision: gate.Approve})
				}
			})
		}
		group.Wait()
	}
	write(1, 1)
	must(t, appendTo(w.ledger.AuditPath(), []byte("\n{\"at\": \"cut sh")))
	write(8, 300) // more than one file holds
	entries, err := Trail(w.ledger, 10_000, all)
	if must(t, err); len(entries) != 2401 || len([]rune(entries[0].Input)) != 2000 {
		t.Fatalf("there are %d entries", len(entries))
	}

	write(8, 300)
	files, _ := filepath.Glob(w.ledger.AuditPath() + "*")
	if entries, _ = Trail(w.ledger, 10_000, all); len(files) != 2 || len(entries) > 2*maxTrail/maxField {
		t.Errorf("%d entries are kept, in %v", len(entries), files)
	}
}

func TestQuoteGivesACallOnce(t *testing.T) {
	w := newWarden(t, spec.Policy{})
	for command, want := range map[string]string{
		"reboot":     "Bash `reboot` (blocklist: shutdown). It restarts or stops the machine.",
		"ls; reboot": "Bash `ls; reboot` (blocklist: shutdown). `reboot` restarts or stops the machine.",
	} {
		if got := w.Quote(bash(command), w.Judge(t.Context(), bash(command))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAlertIsOncePerPrompt(t *testing.T) {
	w, q := newWarden(t, spec.Policy{}), bash("rm -rf old")
	d := w.Judge(t.Context(), q)
	wantTold := func(items, alerts int) {
		t.Helper()
		inbox, _ := w.ledger.Inbox()
		if outbox, _ := w.ledger.Outbox(); len(inbox) != items || len(outbox) != alerts {
			t.Errorf("the inbox has %v, and the outbox %v", inbox, outbox)
		}
	}
	must(t, errors.Join(w.Alert(t.Context(), q, d), w.Alert(t.Context(), q, d)))
	wantTold(1, 1)
	must(t, w.Settle(q))
	wantTold(0, 1)
	must(t, w.Alert(t.Context(), q, d))
	wantTold(1, 2)
}

// The agent picks both calls, so it could find two with the same short digest.
func TestAnswersAreRecalledByAWholeDigest(t *testing.T) {
	q := bash("git push")
	if key := newWarden(t, spec.Policy{}).verifierKey(q, q.Call); len(key) != 64 {
		t.Errorf("the key %s is not a whole SHA-256", key)
	}
}
