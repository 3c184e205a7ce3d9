package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/etcdtest"
)

func TestAJobOfEachHostIsEditedAsOneRecipe(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"jobs.yaml": "name: all\nhosts: each\nrun: echo each\n"})
	for _, name := range []string{"all", job.Instance("all", r.site().Here)} {
		r.get("/api/studio/jobs/"+name).is(http.StatusOK, "echo each")
	}
}

func TestThePageFollowsTheWholeFleet(t *testing.T) {
	t.Parallel()
	etcdtest.Need(t)
	server, err := etcdtest.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	r := newRig(t, map[string]string{"a.yaml": okJob, "settings.yaml": "kind: Settings\nfleet: {endpoints: [" + server.URL + "]}\n"})
	m := *r.site().Fleet
	m.Host, m.ID = "other", "other"
	other := ledger.Open(t.TempDir(), 0).In(m)
	r.check(other.SetMove(ledger.Move{Stage: ledger.Vacant}, ledger.Move{}))

	rest := r.awaitRest()
	_, err = other.CheckIn(ledger.Tick{Walle: "9.9.9"}, "")
	if r.check(err); !lookAt(r.Source).differs(rest) {
		t.Error("another host's tick was missed")
	}
	r.get("/api/overview").is(http.StatusOK, `"status":"alive"`, `"name":"other"`, `"walle":"9.9.9"`)
	r.get("/api/fleet").is(http.StatusOK, `"endpoint":"`+server.URL+`","error":null`)

	_, err = other.Step(ledger.About(r.site().Set.Job("a")), func(record *job.Record, now time.Time) error {
		record.LastRun = 1
		record.Recent = []run.Run{{Job: "a", N: 1, Host: "other", Status: run.Succeeded, StartedAt: now, FinishedAt: now, Outcome: run.Outcome{Tail: "the end"}}}
		return nil
	})
	r.check(err)
	r.get("/api/runs/a.1").is(http.StatusOK, `"host":"other"`)
	r.get("/api/runs/a.1/log?offset=-4").is(http.StatusOK, `"text":"end\n"`, `"next_offset":8`, `"done":true`, "kept on other")
	r.get("/api/runs/a.1/log?offset=99").is(http.StatusOK, `"text":""`)
	r.get("/api/runs/a.1/raw").is(http.StatusOK, "kept on other", "the end")

	server.Kill()
	r.get("/api/overview").is(http.StatusServiceUnavailable, "etcd is out of reach")
}
