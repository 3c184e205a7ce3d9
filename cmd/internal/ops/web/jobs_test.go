package web

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state/live"
)

// waits is a job that prints a line, and another once the file "go" exists.
const waits = "run: echo first; until [ -e go ]; do sleep 0.02; done; echo second\n"

func TestARunOutlivesTheServerAndItsLogIsLive(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": waits})
	r.post("/api/jobs/a/run", "").is(http.StatusAccepted, `"run":"a.1","waiting":null`)
	var part view.LogPart
	r.await("output", func() bool {
		part = decoded[view.LogPart](r.get("/api/runs/a.1/log"))
		return part.Text != ""
	})
	if part != (view.LogPart{Run: "a.1", Text: "first\n", NextOffset: 6}) {
		t.Errorf("got %+v", part)
	}
	r.post("/api/jobs/a/run", "").is(http.StatusConflict, "one run at a time")

	r.stop()
	r.write("go", "")
	r.settle("a")
	r.serve()
	r.get("/api/runs/a.1").is(http.StatusOK, `"status":"succeeded"`, `"reason":"manual"`)
	r.get("/api/runs/a.1/log?offset=6").is(http.StatusOK, `"text":"second\n","offset":6,"next_offset":13,"more":false,"done":true`)
	r.get("/api/runs/a.1/log?offset=-3").is(http.StatusOK, `"text":"nd\n","offset":10`)
}

func TestCancelEndsARunOrAWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": waits + "lock: db\n", "b.yaml": okJob + "lock: db\n"})
	r.post("/api/jobs/a/run", "").is(http.StatusAccepted)
	if started := decoded[action.Started](r.post("/api/jobs/b/run", "")); started.Run != nil || started.Waiting == nil {
		t.Fatalf("b did not wait: %+v", started)
	}
	r.get("/api/jobs/b").is(http.StatusOK, `"chip":"queued"`, `"actions":["disable","cancel"]`)
	r.post("/api/jobs/b/run", "").is(http.StatusConflict, "asked for is waiting")
	r.post("/api/jobs/b/cancel", "").is(http.StatusOK, `"runs":[]`)
	r.settle("b")
	r.get("/api/jobs/a").is(http.StatusOK, `"actions":["disable","cancel"]`)
	r.post("/api/runs/a.1/cancel", "").is(http.StatusOK, `"status":"cancelled"`)
	r.post("/api/runs/a.1/cancel", "").is(http.StatusConflict, "is not running")
	r.get("/api/runs?job=b").is(http.StatusOK, `"runs":[]`)
}

func TestOutputIsOnlyTextAndHasNoSecret(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{
		"a.yaml": "env_file: env\nrun: echo \"<html><b>$API_TOKEN</b>\"; exit 1\n",
		"env":    "API_TOKEN=made-up-value\n",
	})
	r.runToEnd("a")
	for path, kind := range map[string]string{
		"/api/runs/a.1/raw": "text/plain", "/api/runs/a.1/log": "application/json", "/api/runs/a.1/conversation": "application/json",
		"/api/runs/a.1": "application/json", "/api/jobs/a": "application/json", "/api/overview": "application/json",
	} {
		got := r.get(path).is(http.StatusOK, "***")
		if !strings.HasPrefix(got.header.Get("Content-Type"), kind) || got.header.Get("X-Content-Type-Options") != "nosniff" || strings.Contains(got.body, "made-up-value") {
			t.Errorf("%s: %v %s", path, got.header, got.body)
		}
	}
}

func TestOnlyTheTermsThatWereShownAreAccepted(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": "kind: Automation\n" + okJob, "plain.yaml": okJob})
	shown := decoded[view.Proposal](r.get("/api/jobs/a/terms").is(http.StatusOK, "echo hello"))
	r.write("a.yaml", "kind: Automation\nrun: echo other\n")
	r.post("/api/jobs/a/accept", `{"digest":"`+shown.Digest+`"}`).is(http.StatusConflict, "changed while you were looking")
	r.post("/api/jobs/a/accept", "").is(http.StatusBadRequest)
	r.post("/api/jobs/a/run", "").is(http.StatusConflict, "walle accept a")
	r.get("/api/jobs/a").is(http.StatusOK, `"actions":["disable","accept"]`)
	r.acceptJob("a")
	if got := r.runToEnd("a"); got.Status != run.Succeeded {
		t.Errorf("got %+v", got)
	}
	r.get("/api/jobs/plain/terms").is(http.StatusBadRequest, "runs without acceptance")
	r.get("/api/budgets").is(http.StatusOK, `"runs_today":1`)
	r.get("/api/permissions").is(http.StatusOK, `"acceptance":"accepted"`)
}

func TestRecheckRunsAJobOnlyIfNothingElseCanTell(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob + "schedule: '@yearly'\nrequires: {check: test -e ready}\n", "b.yaml": "run: test -e ready || exit 78\n"})
	r.post("/api/jobs/a/run", "").is(http.StatusConflict, "needs setup")
	r.runToEnd("b")
	r.post("/api/jobs/a/recheck", "").is(http.StatusOK, `"state":"needs_setup"`, `"recheck"`, `"upcoming":[]`)
	r.write("ready", "")
	r.post("/api/jobs/a/recheck", "").is(http.StatusOK, `"state":"new"`, `"runs":[]`)
	r.post("/api/jobs/b/recheck", "").is(http.StatusOK, `"id":"b.2"`)
	r.settle("b")
	r.get("/api/runs/b.2").is(http.StatusOK, `"status":"succeeded"`)
}

func TestProbeAndSwitch(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": "run: test -e up\nbreaker: {failures: 1}\n"})
	r.post("/api/jobs/a/probe", "").is(http.StatusConflict, "not failing")
	r.runToEnd("a")
	r.post("/api/jobs/a/probe", "").is(http.StatusAccepted, `"run":"a.2"`)
	r.settle("a")
	r.post("/api/jobs/a/disable", "").is(http.StatusOK, `"state":"disabled"`, `"group":"off"`, `"enable"`)
	r.post("/api/jobs/a/enable", "").is(http.StatusOK, `"consecutive_failures":0`)
}

func TestReviewIsForOneRunAndOnlyReconcilingLiftsAHold(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": "run: exit 1\nif_interrupted: hold\n", "b.yaml": "run: kill -9 $$\nif_interrupted: ask\n"})
	r.runToEnd("a")
	r.runToEnd("b")
	r.runToEnd("b")
	r.post("/api/automations/review", `{"execution_id":"b.2"}`).is(http.StatusOK, `"status":"needs_you"`, `"review":{`)
	r.post("/api/automations/review", `{"execution_id":"a.1"}`).is(http.StatusOK, `"holding":true`)
	var waiting []string
	for _, i := range decoded[view.Recovery](r.get("/api/recovery")).Runs {
		waiting = append(waiting, i.ID)
	}
	if slices.Sort(waiting); !slices.Equal(waiting, []string{"a.1", "b.1"}) {
		t.Errorf("waiting: %q", waiting)
	}
	r.post("/api/runs/a.1/reconcile", `{"resolution":"completed","note":" "}`).is(http.StatusBadRequest)
	r.post("/api/runs/a.1/reconcile", `{"note":"looked"}`).is(http.StatusBadRequest)
	r.post("/api/runs/a.1/reconcile", `{"resolution":"not_fired","note":"looked"}`).is(http.StatusOK, `"holding":false`, `"note":"looked"`)
	r.post("/api/runs/a.1/reconcile", `{"resolution":"completed","note":"again"}`).is(http.StatusConflict, "already")
	r.post("/api/inbox/review", `{"id":"b.1"}`).is(http.StatusOK, `"items":[]`)

	r.check(os.WriteFile(filepath.Join(r.Source.State, "inbox", "torn.json"), []byte("{"), 0o600))
	if got := r.get("/api/inbox").is(http.StatusOK); !strings.Contains(got.header.Get("X-Walle-Warning"), "torn.json") {
		t.Errorf("nothing was said of a damaged item: %v", got.header)
	}
	r.get("/api/overview").is(http.StatusOK, "torn.json")
}

func TestSteering(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": waits})
	r.post("/api/jobs/a/run", "").is(http.StatusAccepted)
	r.post("/api/runs/a.1/steer", `{"text":"be brief"}`).is(http.StatusConflict, "no agent at work")
	r.post("/api/automations/review", `{"execution_id":"a.1"}`).is(http.StatusConflict, "still running")
	supervisor := live.New(r.site().Store)
	session, err := supervisor.Open("a.1")
	r.check(err)
	defer session.Close()
	r.post("/api/runs/a.1/steer", `{"text":""}`).is(http.StatusBadRequest)
	r.post("/api/runs/a.1/steer", `{"text":"be brief"}`).is(http.StatusOK, `"sent":"steer"`)
	r.post("/api/runs/a.1/steer", `{"text":"and then","follow_up":true}`).is(http.StatusOK, `"sent":"follow_up"`)
	r.post("/api/runs/a.1/pause", "").is(http.StatusOK)
	r.get("/api/jobs/a").is(http.StatusOK, `"paused":true`)
	r.post("/api/runs/a.1/resume", "").is(http.StatusOK)
	r.get("/api/jobs/a").is(http.StatusOK, `"paused":false`)
}
