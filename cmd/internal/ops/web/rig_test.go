package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// A rig is a real server on loopback, with a site of its own.
type rig struct {
	testing.TB
	Config
	url, link, token string
	stop             func()
}

// newRig serves a recipe folder that has these files.
func newRig(t testing.TB, files map[string]string, change ...func(*Config)) *rig {
	dir := t.TempDir()
	r := &rig{TB: t, Config: Config{
		Source: &site.Source{Recipes: filepath.Join(dir, "recipes"), State: filepath.Join(dir, "state")},
		Listen: "127.0.0.1:0", Version: "1.2.3", Note: t.Logf,
	}}
	for _, c := range change {
		c(&r.Config)
	}
	r.check(os.Mkdir(r.Source.Recipes, 0o700))
	for name, text := range files {
		r.write(name, text)
	}
	var err error
	token, err := LoginsOf(r.Source.State).Token("")
	r.token = token.Token
	r.check(err)
	t.Cleanup(r.endRuns)
	r.serve()
	return r
}

func (r *rig) serve() {
	socket, err := listen(r.Listen)
	r.check(err)
	ctx, cancel := context.WithCancel(context.Background())
	links, done := make(chan string, 1), make(chan error, 1)
	go func() { done <- serve(ctx, r.Config, socket, func(link string) { links <- link }) }()
	select {
	case r.link = <-links:
	case err := <-done:
		r.Fatal(err)
	}
	r.url = "http://" + socket.addr.String()
	r.stop = func() {
		if ctx.Err() == nil {
			cancel()
			r.check(<-done)
		}
	}
	r.Cleanup(r.stop)
}

// endRuns leaves no keeper to write in a folder that is being removed.
func (r *rig) endRuns() {
	s, _, err := r.Source.Open()
	if err != nil {
		return
	}
	names, _ := s.Names()
	for _, name := range names {
		if held, _ := s.Store.Held(ledger.JobLease(name)); held {
			_, _ = action.Cancel(context.Background(), s, name)
			r.settle(name)
		}
	}
}

// settle waits until no keeper has the job.
func (r *rig) settle(name string) {
	r.await(name+" to be let go", func() bool {
		held, _ := r.site().Store.Held(ledger.JobLease(name))
		return !held
	})
}

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, text string) {
	r.check(os.WriteFile(filepath.Join(r.Source.Recipes, name), []byte(text), 0o600))
}

func (r *rig) site() *site.Site {
	s, _, err := r.Source.Open()
	r.check(err)
	return s
}

func (r *rig) await(what string, ready func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for", what)
		}
	}
}

type reply struct {
	testing.TB
	status int
	header http.Header
	body   string
}

// send makes a request with only these headers, given as names and values, and follows no redirect.
func (r *rig) send(method, path, body string, headers ...string) reply {
	r.Helper()
	req, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	r.check(err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	res, err := new(http.Transport).RoundTrip(req)
	r.check(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.check(err)
	return reply{r.TB, res.StatusCode, res.Header, string(text)}
}

func (r *rig) get(path string) reply {
	r.Helper()
	return r.send(http.MethodGet, path, "", "Authorization", "Bearer "+r.token)
}

func (r *rig) post(path, body string) reply {
	r.Helper()
	return r.send(http.MethodPost, path, body, "Authorization", "Bearer "+r.token)
}

// is fails unless the reply has this status, and each of these texts in its body.
func (p reply) is(status int, texts ...string) reply {
	if p.Helper(); p.status != status {
		p.Fatalf("status %d, want %d: %s", p.status, status, p.body)
	}
	for _, text := range texts {
		if !strings.Contains(p.body, text) {
			p.Fatalf("no %q in %s", text, p.body)
		}
	}
	return p
}

func decoded[V any](p reply) (v V) {
	if p.Helper(); p.status >= http.StatusMultipleChoices {
		p.Fatalf("status %d: %s", p.status, p.body)
	}
	if err := json.Unmarshal([]byte(p.body), &v); err != nil {
		p.Fatal(err, p.body)
	}
	return v
}

// runToEnd runs a job, and returns its run.
func (r *rig) runToEnd(name string) view.Incident {
	r.Helper()
	started := decoded[action.Started](r.post("/api/jobs/"+name+"/run", "").is(http.StatusAccepted))
	r.settle(name)
	return decoded[view.Incident](r.get("/api/runs/" + *started.Run))
}

func (r *rig) acceptJob(name string) {
	r.Helper()
	terms := decoded[view.Proposal](r.get("/api/jobs/" + name + "/terms"))
	r.post("/api/jobs/"+name+"/accept", `{"digest":"`+terms.Digest+`"}`).is(http.StatusOK, `"accepted":true`)
}
