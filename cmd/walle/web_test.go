package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/walle/walle/cmd/internal/ops/web"
)

// A served is a copy of walle that serves a site, and a browser that is logged in to it.
type served struct {
	home
	binary, url string
	server      *exec.Cmd
	browser     *http.Client
}

func newServed(t *testing.T, recipe string) *served {
	jar, _ := cookiejar.New(nil)
	s := &served{home: newHome(t), browser: &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
	s.binary = s.path("walle")
	s.sh(`mkdir recipes; printf %s "$1" >recipes/a.yaml; cp "$WALLE" walle`, recipe)
	t.Cleanup(func() { endRuns(s.path("state")) })
	link := s.start("127.0.0.1:0")
	s.get(strings.TrimPrefix(link, s.url))
	return s
}

func (s *served) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.dir
	cmd.Env = []string{"HOME=" + s.dir, "PATH=" + os.Getenv("PATH"), "WALLE=" + walle, "WALLE_STATE=state", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func (s *served) sh(script string, args ...string) string {
	s.Helper()
	out, err := s.command(append([]string{"sh", "-ec", script, "sh"}, args...)...).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *served) start(address string) (link string) {
	server := s.command("sh", "-c", `exec "$0" web --listen "$1" 2>>said`, s.binary, address)
	stdout, err := server.StdoutPipe()
	s.check(err)
	s.check(server.Start())
	s.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	if link, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		s.Fatal(s.sh("cat said"))
	}
	s.server = server
	s.url, _, _ = strings.Cut(link, "/login")
	return strings.TrimSpace(link)
}

func (s *served) ask(method, path, token string) string {
	s.Helper()
	req, err := http.NewRequest(method, s.url+path, nil)
	s.check(err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	res, err := s.browser.Do(req)
	s.check(err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if s.check(err); res.StatusCode >= http.StatusMultipleChoices {
		s.Fatalf("%s: %s %s", path, res.Status, body)
	}
	return string(body)
}

func (s *served) get(path string) string { return s.ask(http.MethodGet, path, "") }

func (s *served) await(what string, ready func() bool) {
	if s.Helper(); !holdsWithin(patience, ready) {
		s.Fatalf("gave up waiting for %s; the server said:\n%s", what, s.sh("cat said"))
	}
}

const untilGo = "run: until [ -e go ]; do echo working; sleep 0.02; done; env\n"

// Every request on the way must be answered, so the restart also drops none.
func TestWebRestartsIntoAReplacedBinary(t *testing.T) {
	t.Parallel()
	s := newServed(t, untilGo)
	token, first := s.sh("./walle web token"), s.get("/api/version")
	s.ask(http.MethodPost, "/api/jobs/a/run", token)

	s.sh(`head -c 100000 "$WALLE" >new; chmod +x new; mv new walle`)
	s.await("half a file to be refused", func() bool { return strings.Contains(s.sh("cat said"), "does not work") })
	if got := s.get("/api/version"); got != first {
		t.Errorf("with no restart, %s became %s", first, got)
	}

	s.sh(`cp "$WALLE" new; mv new walle`)
	s.await("another build", func() bool { return s.get("/api/version") != first })
	s.sh("touch recipes/go")
	s.await("the run to end", func() bool { return strings.Contains(s.get("/api/runs/a.1"), `"status":"succeeded"`) })
	var run struct {
		KeeperPID int `json:"keeper_pid"`
	}
	s.check(json.Unmarshal([]byte(s.get("/api/runs/a.1")), &run))
	s.await("its keeper to be reaped", func() bool { return syscall.Kill(run.KeeperPID, 0) != nil })

	s.ask(http.MethodPost, "/api/jobs/a/run", token)
	s.await("a second run", func() bool { return strings.Contains(s.get("/api/runs/a.2"), `"status":"succeeded"`) })
	if log := s.get("/api/runs/a.2/raw"); strings.Contains(log, "WALLE_WEB") {
		t.Errorf("a job inherited the handover:\n%s", log)
	}
	if link := s.sh("./walle web link"); !strings.HasPrefix(link, s.url+"/login?") {
		t.Errorf("the link is %s", link)
	}
	if link := decodeAs[web.Link](t, []byte(s.sh("./walle web link --json"))); !strings.HasPrefix(link.URL, s.url+"/login?") || link.ExpiresAt.IsZero() {
		t.Errorf("the link is %+v", link)
	}
}

func TestWebCanBeKilledWithNoHarm(t *testing.T) {
	t.Parallel()
	s := newServed(t, "name: a\n"+untilGo+"lock: db\n---\n{name: b, lock: db, run: exit 0}")
	address, before := strings.TrimPrefix(s.url, "http://"), s.get("/api/version")
	if said := s.sh(`! ./walle web --listen "$1"`, address); !strings.Contains(said, "is in use") {
		t.Errorf("a second server said: %s", said)
	}
	token := s.sh("./walle web token")
	s.ask(http.MethodPost, "/api/jobs/a/run", token)
	if started := s.ask(http.MethodPost, "/api/jobs/b/run", token); !strings.Contains(started, `"run":null`) {
		t.Errorf("b did not wait for the lock: %s", started)
	}
	s.check(s.server.Process.Kill())
	_ = s.server.Wait()
	if said := s.sh("! ./walle web link"); !strings.Contains(said, "no server is running") {
		t.Errorf("link said: %s", said)
	}

	s.start(address)
	if after := s.get("/api/version"); after != before {
		t.Errorf("an ordinary restart made %s into %s", before, after)
	}
	s.sh("touch recipes/go")
	s.await("the run to end", func() bool { return strings.Contains(s.get("/api/runs/a.1"), `"status":"succeeded"`) })
	s.await("the run that waited", func() bool { return strings.Contains(s.get("/api/runs?job=b"), `"status":"succeeded"`) })
	s.check(s.server.Process.Signal(syscall.SIGTERM))
	s.check(s.server.Wait())
}
