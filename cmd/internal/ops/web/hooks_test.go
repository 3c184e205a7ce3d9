package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
)

const hookSecret = "made-up-hook-secret"

func hookRecipe(secretEnv string) string {
	return "kind: Automation\ntrigger: {webhook: {secret_env: " + secretEnv + "}}\nrun: cat env\n"
}

func newHookRig(t *testing.T) *rig {
	r := newRig(t, map[string]string{
		"settings.yaml": "kind: Settings\nenv_file: env\n", "env": "HOOK=" + hookSecret + "\nOTHER=another-made-up-one\n",
		"deploy.yaml": hookRecipe("HOOK"), "unset.yaml": hookRecipe("NOT_SET_ANYWHERE"), "plain.yaml": okJob,
		"local.yaml": "kind: Automation\ntrigger: {webhook: {}}\n" + okJob,
	})
	r.acceptJob("deploy")
	return r
}

func mac(secret, text string) []byte {
	m := hmac.New(sha256.New, []byte(secret))
	m.Write([]byte(text))
	return m.Sum(nil)
}

func (r *rig) standard(name, secret, id string, at time.Time, body string) reply {
	r.Helper()
	signature := base64.StdEncoding.EncodeToString(mac(secret, fmt.Sprint(id, ".", at.Unix(), ".", body)))
	return r.send(http.MethodPost, "/hooks/"+name, body,
		"Webhook-Id", id, "Webhook-Timestamp", fmt.Sprint(at.Unix()), "Webhook-Signature", "v1,"+signature, "Host", "tunnel.test")
}

func (r *rig) gitHub(name, secret, delivery, body string) reply {
	r.Helper()
	return r.send(http.MethodPost, "/hooks/"+name, body, "X-GitHub-Delivery", delivery, "X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac(secret, body)))
}

// waiting returns the data of a job's events, from the disk.
func (r *rig) waiting(name string) (data []string) {
	l := ledger.Open(r.Source.State, 0)
	record, _ := l.Record(name)
	for _, event := range record.Triggers.Pending {
		text, err := l.Payload(name, event)
		r.check(err)
		data = append(data, text)
	}
	return data
}

func TestTheOwnerIsToldOnceOfAMissingSecret(t *testing.T) {
	t.Parallel()
	notes := make(chan string, 2)
	r := newRig(t, map[string]string{"a.yaml": hookRecipe("NOT_SET_ANYWHERE")}, func(c *Config) {
		c.Note = func(format string, args ...any) { notes <- fmt.Sprintf(format, args...) }
	})
	r.gitHub("a", hookSecret, "d1", "{}").is(http.StatusUnauthorized)
	r.gitHub("a", hookSecret, "d2", "{}").is(http.StatusUnauthorized)
	if len(notes) != 1 || !strings.Contains(<-notes, "NOT_SET_ANYWHERE is not set") {
		t.Error("want one note, naming the variable")
	}
	r.send(http.MethodGet, "/hooks/a", "").is(http.StatusMethodNotAllowed)
}

func TestAnEventIsDurableAndTakenOnce(t *testing.T) {
	t.Parallel()
	r := newHookRig(t)
	r.standard("deploy", hookSecret, "msg_1", time.Now(), "one").is(http.StatusAccepted, `{"job":"deploy","id":"msg_1","duplicate":false}`)
	r.gitHub("deploy", hookSecret, "d1", `{"n":2}`).is(http.StatusAccepted, `"duplicate":false`)
	r.stop()
	r.serve()
	r.standard("deploy", hookSecret, "msg_1", time.Now().Add(time.Minute), "one").is(http.StatusAccepted, `"duplicate":true`)
	r.gitHub("deploy", hookSecret, "another-delivery", `{"n":2}`).is(http.StatusAccepted, `"duplicate":true`)
	r.standard("deploy", hookSecret, "msg_2", time.Now().Add(-6*time.Minute), "late").is(http.StatusUnauthorized, "check both clocks")
	r.gitHub("deploy", hookSecret, "d3", `{"zen":"Hello.","hook_id":7}`).is(http.StatusNoContent)
	if got := strings.Join(r.waiting("deploy"), " "); got != `one {"n":2}` {
		t.Errorf("waiting: %s", got)
	}
	r.runToEnd("deploy")
	r.get("/api/runs/deploy.1/raw").is(http.StatusOK, "HOOK=***\n")
}

func TestAStrangerLearnsNothingOfWhichJobsExist(t *testing.T) {
	t.Parallel()
	r := newHookRig(t)
	r.acceptJob("local")
	r.acceptJob("unset")
	want := r.send(http.MethodPost, "/hooks/nothing", "x").is(http.StatusUnauthorized).body
	for _, name := range []string{"deploy", "deplo", "unset", "local", "plain"} {
		for _, got := range []reply{
			r.post("/hooks/"+name, "x"), r.gitHub(name, "wrong", "d", "x"), r.gitHub(name, "", "d", "x"),
			r.standard(name, "wrong", "m", time.Now(), "x"), r.standard(name, "", "m", time.Time{}, "x"),
		} {
			if got.status != http.StatusUnauthorized || got.body != want || r.waiting(name) != nil {
				t.Errorf("%s: %d %s", name, got.status, got.body)
			}
		}
	}
}

func TestOnlyAnAcceptedSecretBringsEvents(t *testing.T) {
	t.Parallel()
	r := newHookRig(t)
	r.write("new.yaml", hookRecipe("HOOK"))
	r.gitHub("new", hookSecret, "d", "1").is(http.StatusConflict, "walle accept new")
	r.write("deploy.yaml", hookRecipe("HOOK")+"timeout: 2h\n")
	r.gitHub("deploy", hookSecret, "d", "2").is(http.StatusAccepted)
	r.write("deploy.yaml", hookRecipe("OTHER"))
	r.gitHub("deploy", "another-made-up-one", "d", "3").is(http.StatusConflict, "not been accepted with this secret")
	r.acceptJob("deploy")
	r.gitHub("deploy", "another-made-up-one", "d", "3").is(http.StatusAccepted)
	r.gitHub("deploy", hookSecret, "d", "4").is(http.StatusUnauthorized)
}

func TestEventsAreBounded(t *testing.T) {
	t.Parallel()
	r := newHookRig(t)
	r.gitHub("deploy", hookSecret, "d", strings.Repeat("x", 1<<20)).is(http.StatusAccepted)
	r.gitHub("deploy", hookSecret, "d", strings.Repeat("x", 1<<20+1)).is(http.StatusRequestEntityTooLarge)
	r.gitHub("deploy", hookSecret, "d", "\xff").is(http.StatusBadRequest, "not UTF-8")
	r.standard("deploy", hookSecret, strings.Repeat("i", 201), time.Now(), "x").is(http.StatusBadRequest)

	_, err := r.site().Edit("deploy", func(record *job.Record, now time.Time) error {
		for i := len(record.Triggers.Pending); i < 100; i++ {
			r.check(record.Triggers.Offer(run.Trigger{ID: fmt.Sprint(i), Source: run.Webhook, At: now}))
		}
		return nil
	})
	r.check(err)
	if full := r.gitHub("deploy", hookSecret, "d", "more").is(http.StatusTooManyRequests); full.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	r.post("/api/jobs/deploy/disable", "").is(http.StatusOK)
	r.gitHub("deploy", hookSecret, "d", "more").is(http.StatusConflict, "disabled")
}
