package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const roleName = "PROC_TEST_ROLE"

// TestMain lets the test binary play the processes that cannot share this one.
func TestMain(m *testing.M) {
	grace = 500 * time.Millisecond
	role := os.Getenv(roleName)
	os.Unsetenv(roleName)
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	switch role {
	case "init":
		os.Exit(Init(os.Args[1:]))
	case "run":
		if _, err := Run(context.Background(), Command{Argv: os.Args[1:], Stdout: os.Stdout}); err != nil {
			panic(err)
		}
	case "end leftovers":
		fmt.Println(EndLeftovers(os.Getenv(markerName), Identity{}))
	case "adopt":
		if err := Adopt(); err != nil {
			panic(err)
		}
		fallthrough
	default:
		os.Exit(m.Run())
	}
}

// adopting reports whether this process has called Adopt. If not, it runs the
// test in one that has, since there is no way back from it.
func adopting(t *testing.T) bool {
	t.Helper()
	if adopter.Load() != nil {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), roleName+"=adopt")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("after Adopt: %v\n%s", err, out)
	}
	return false
}

// bothWays runs a test with and without Adopt.
func bothWays(t *testing.T) {
	t.Helper()
	t.Parallel()
	adopting(t)
}

// A scene is a folder to run scripts in. A script's `hold NAME` is a command
// that writes its pid to the file NAME and sleeps; `await NAME` waits for that.
type scene struct {
	*testing.T
	dir string
}

func newScene(t *testing.T) scene {
	s := scene{t, t.TempDir()}
	s.write("hold", `echo $$ >"$1"; exec sleep 600`, 0o600)
	return s
}

func (s scene) write(name, text string, mode os.FileMode) {
	syscall.ForkLock.RLock() // a child forked meanwhile would keep the file busy
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(s.dir+"/"+name, []byte(text), mode); err != nil {
		s.Fatal(err)
	}
}

func (s scene) read(name string) string {
	text, _ := os.ReadFile(s.dir + "/" + name)
	return string(text)
}

func (s scene) command(script string) Command {
	const await = `await() { for f; do until [ -s "$f" ]; do sleep 0.01; done; done; }; `
	return Command{Argv: []string{"sh", "-c", await + strings.ReplaceAll(script, "hold ", "/bin/sh hold ")}, Dir: s.dir}
}

func (s scene) run(ctx context.Context, c Command) (Result, string) {
	s.Helper()
	var out strings.Builder
	if c.Stdout == nil {
		c.Stdout = &out
	}
	result, err := Run(ctx, c)
	if err != nil || result.Survivors != nil {
		s.Errorf("Run: error %v, survivors %v", err, result.Survivors)
	}
	return result, out.String()
}

// cancelled runs a script, and cancels it once it has written the files.
func (s scene) cancelled(script string, files ...string) (Result, string) {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	c := s.command(script)
	c.Started = func(Identity) {
		for _, name := range files {
			s.process(name)
		}
		cancel()
	}
	return s.run(ctx, c)
}

// launch starts a script behind the package's back, in a session of its own.
func (s scene) launch(script string, env ...string) (*exec.Cmd, Identity) {
	s.Helper()
	argv := s.command(script).Argv
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, append(os.Environ(), env...), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd, identify(cmd.Process.Pid)
}

func (s scene) eventually(what string, holds func() bool) {
	s.Helper()
	for limit := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(limit) {
			s.Fatal("gave up waiting for " + what)
		}
	}
}

// process waits for a pid file, and sees to it that the process ends with the test.
func (s scene) process(name string) Identity {
	s.Helper()
	s.eventually(name, func() bool { return strings.HasSuffix(s.read(name), "\n") })
	pid, _ := strconv.Atoi(strings.TrimSpace(s.read(name)))
	id := identify(pid)
	s.Cleanup(func() { _ = id.Signal(syscall.SIGKILL) })
	return id
}

func (s scene) wantAlive(want bool, names ...string) {
	s.Helper()
	for _, name := range names {
		if s.process(name).Alive() != want {
			s.Errorf("%s: alive is %v", name, !want)
		}
	}
}

// self is how a script runs the test binary in a role.
func self(t *testing.T, role string) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("env %s=%q %q", roleName, role, path)
}
