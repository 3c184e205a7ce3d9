package proc

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestResult(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	var runs sync.WaitGroup
	for script, want := range map[string]string{
		"true": "exit code 0", "exit 3": "exit code 3", "kill -USR1 $$": "killed by SIGUSR1", "kill -40 $$": "killed by signal 40",
	} {
		runs.Go(func() {
			r, _ := s.run(t.Context(), s.command(script))
			if r.String() != want || r.OK() != (script == "true") || (r.ExitCode == -1) != (r.Signal != 0) {
				t.Errorf("%s: got %#v, want %s", script, r, want)
			}
		})
	}
	runs.Wait()
}

func TestNothingStartsOnceCancelled(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := s.command("true")
	c.Started = func(Identity) { t.Error("it started") }
	if r, _ := s.run(ctx, c); !r.Cancelled || r.OK() {
		t.Errorf("got %#v", r)
	}
}

func TestWhatTheChildIsGiven(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	s.write("witness", "inherited\n", 0o600)
	witness, err := os.Open(s.dir + "/witness")
	if err != nil {
		t.Fatal(err)
	}
	defer witness.Close()
	var stderr strings.Builder
	c := s.command(`cat - /dev/fd/20; echo "$A ${WALLE_MARKER%.*} $HOME"; test -e /dev/fd/3 || echo err >&2`)
	c.Env = []string{"A=1", "A=2", "WALLE_MARKER=outer"}
	c.Stdin, c.Stderr, c.Marker, c.Inherit = "input\n", &stderr, "mine", []*os.File{witness}
	c.Started = func(id Identity) {
		if p, ok := lookup(id.PID); id.Start == 0 || ok && p.session != id.PID {
			t.Errorf("%+v does not lead a session: %+v", id, p)
		}
	}
	if _, out := s.run(t.Context(), c); out != "input\ninherited\n2 mine \n" || stderr.String() != "err\n" {
		t.Errorf("stdout %q, stderr %q", out, &stderr)
	}
}

func TestStdinBlocksNothing(t *testing.T) {
	s := newScene(t)
	if _, out := s.run(t.Context(), s.command("cat; echo end")); out != "end\n" {
		t.Errorf("got %q", out)
	}
	c := s.command("exec 3<&0; hold kept <&3 & await kept")
	c.Stdin, c.KeepChildren = strings.Repeat("x", 1<<20), Result.OK
	s.run(t.Context(), c)
	s.wantAlive(true, "kept")
}

func TestIgnoredSignalsAreNotPassedOn(t *testing.T) {
	s := newScene(t)
	_, out := s.run(t.Context(), s.command("trap '' HUP INT QUIT PIPE TERM TSTP TTOU; "+self(t, "run")+" grep SigIgn /proc/self/status"))
	if !strings.HasSuffix(out, "00000000\n") {
		t.Errorf("got %q", out)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestSlowFailingWriterGetsEverything(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	total := 0
	c := s.command("hold kept & await kept; head -c 300000 /dev/zero")
	c.KeepChildren = Result.OK
	c.Stdout = writerFunc(func(p []byte) (int, error) {
		time.Sleep(10 * time.Millisecond)
		total += len(p)
		return 0, os.ErrClosed
	})
	if r, _ := s.run(t.Context(), c); !r.OK() || total != 300000 {
		t.Errorf("%v, after %d bytes", r, total)
	}
	s.wantAlive(true, "kept")
}

func TestKeptChildrensOutputIsDropped(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	var out strings.Builder
	c := s.command("(await go; head -c 1000000 /dev/zero && hold done) & echo ok")
	c.Stdout, c.KeepChildren = &out, Result.OK
	s.run(t.Context(), c)
	s.write("go", "now", 0o600)
	s.wantAlive(true, "done")
	if out.String() != "ok\n" {
		t.Errorf("got %d bytes", out.Len())
	}
}

func TestWhyItCouldNotStart(t *testing.T) {
	s := newScene(t)
	s.write("plain", "#!/bin/sh\n", 0o600)
	s.write("dos", "#!/bin/sh\r\ntrue\r\n", 0o700)
	s.write("orphan", "#! /no/such/python -u\n", 0o700)
	s.write("bare", "true\n", 0o700)
	s.write("good", "#!/bin/sh\n", 0o700)
	for _, tt := range []struct{ program, dir, want string }{
		{"nope", "", `command "nope" not found on PATH (/no/bin:.)`},
		{"./nope", "", "program " + s.dir + "/nope does not exist"},
		{"plain", "", "plain is not executable; run chmod +x"},
		{"./", "", "is a folder"},
		{"./dos", "", "CRLF"},
		{"./orphan", "", "needs the interpreter /no/such/python, which does not exist"},
		{"./bare", "", "#!/bin/sh"},
		{"./good", "/gone", "working folder " + s.dir + "/gone does not exist"},
		{"/bin/sh", "/gone", "working folder " + s.dir + "/gone does not exist"},
		{"/bin/sh", "/good", "is a file, not a folder"},
	} {
		_, err := Run(t.Context(), Command{Argv: []string{tt.program}, Dir: s.dir + tt.dir, Env: []string{"PATH=/no/bin:."}})
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.program, err, tt.want)
		}
	}
	if path, err := LookPath("good", s.dir, []string{"PATH=/no/bin:."}); path != s.dir+"/good" {
		t.Errorf("LookPath = %q, %v", path, err)
	}
}

// BenchmarkRun measures a keeper's runs if PROC_TEST_ROLE is "adopt".
func BenchmarkRun(b *testing.B) {
	discard := writerFunc(func(p []byte) (int, error) { return len(p), nil })
	c := Command{Argv: []string{"/bin/sh", "-c", "true"}, Stdout: discard, Stderr: discard, Timeout: time.Hour}
	for b.Loop() {
		if r, err := Run(b.Context(), c); err != nil || !r.OK() {
			b.Fatal(r, err)
		}
	}
}
