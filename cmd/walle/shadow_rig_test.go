package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const seatWidth, seatHeight = 60, 40

// A seat is a person's terminal at a desk, with a program running in it. Like a real
// one, it answers the program's queries.
type seat struct {
	*desk
	pty, tty *os.File
	cmd      *exec.Cmd
	ended    chan struct{}
	orders   *os.File // to the stand-in
	done     int      // orders so far

	mu       sync.Mutex
	received []byte
	emulator *vt.Emulator
}

func (d *desk) newSeat() *seat {
	s := &seat{desk: d, ended: make(chan struct{}), emulator: vt.NewEmulator(seatWidth, seatHeight)}
	var err error
	s.pty, s.tty, err = pty.Open()
	d.check(err)
	s.resize(seatWidth, seatHeight)
	go func() { _, _ = io.Copy(s, s.pty) }()
	go func() { _, _ = io.Copy(s.pty, s.emulator) }()
	d.Cleanup(func() {
		_, _, _ = s.emulator.Close(), s.tty.Close(), s.pty.Close()
	})
	return s
}

// start runs a program in the seat, as the leader of its session.
func (s *seat) start(argv ...string) *seat {
	s.cmd = exec.Command(argv[0], argv[1:]...)
	s.cmd.Dir, s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = s.dir, s.tty, s.tty, s.tty
	s.cmd.Env = append(slices.Clip(s.env), "TERM=xterm-256color", "WALLE_RECIPES="+s.path("recipes"), "WALLE_NOW="+s.now.Format(time.RFC3339))
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.check(s.cmd.Start())
	go func() {
		_ = s.cmd.Wait()
		close(s.ended)
	}()
	s.Cleanup(func() {
		if s.Failed() {
			s.Logf("the screen:\n%s", s.screen())
		}
		_ = s.cmd.Process.Signal(syscall.SIGHUP)
		select {
		case <-s.ended:
		case <-time.After(10 * time.Second):
			_ = s.cmd.Process.Kill()
		}
	})
	return s
}

func (s *seat) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, p...)
	return s.emulator.Write(p)
}

// output returns every byte that the terminal has received.
func (s *seat) output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.received)
}

func (s *seat) screen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

func (s *seat) resize(width, height uint16) {
	s.check(pty.Setsize(s.pty, &pty.Winsize{Cols: width, Rows: height}))
}

// press types at the keyboard.
func (s *seat) press(keys string) {
	_, err := s.pty.WriteString(keys)
	s.check(err)
}

// awaitBells is for the stand-in, which rings none of its own.
func (s *seat) awaitBells(n int) {
	s.Helper()
	s.await("the bell", func() bool { return strings.Count(s.output(), "\a") >= n })
	if got := strings.Count(s.output(), "\a"); got != n {
		s.Errorf("the bell rang %d times, want %d", got, n)
	}
}

func (s *seat) exitCode() int {
	s.Helper()
	select {
	case <-s.ended:
	case <-time.After(patience):
		s.Fatal("the program did not end")
	}
	return s.cmd.ProcessState.ExitCode()
}

// standIn is a CLI that the test works by hand. It keeps its input in the file keys,
// and runs each line of the pipe orders.
const standIn = `#!/bin/sh
stty -g > settings
stty raw -echo
exec 3<&0
cat <&3 > keys &
reader=$!
trap 'kill $reader' EXIT
while read -r order; do eval "$order"; done < orders
`

// standInAs makes a stand-in under a CLI's name, and returns its path.
func (s *seat) standInAs(name string) string {
	// A child writes it: had this process the file open, a parallel test's fork could make it busy.
	s.do("sh", "-c", `printf %s "$1" > "$0" && chmod +x "$0" && rm -f orders keys && mkfifo orders`, name, standIn)
	var err error
	s.orders, err = os.OpenFile(s.path("orders"), os.O_RDWR, 0)
	s.check(err)
	s.Cleanup(func() { _ = s.orders.Close() })
	return s.path(name)
}

// shadow runs a stand-in called name under `walle gate shadow`.
func (d *desk) shadow(name string, args ...string) *seat {
	s := d.newSeat()
	s.start(append([]string{walle, "gate", "shadow", "--", s.standInAs(name)}, args...)...)
	s.order("true")
	return s
}

// tell gives the stand-in a shell command.
func (s *seat) tell(command string) {
	_, err := fmt.Fprintln(s.orders, command)
	s.check(err)
}

// order is tell that waits until the command has run.
func (s *seat) order(command string) {
	s.Helper()
	s.done++
	mark := strconv.Itoa(s.done)
	_ = os.Remove(s.path("done"))
	s.tell(command + "; printf " + mark + " > done")
	s.await(command, func() bool { return s.read("done") == mark })
}

// emit has the stand-in write bytes.
func (s *seat) emit(bytes string) {
	s.Helper()
	s.write("bytes", bytes)
	s.order("cat bytes")
}

// show has the stand-in draw a whole screen.
func (s *seat) show(text string) {
	s.Helper()
	s.emit("\x1b[?25l\x1b[2J\x1b[H" + strings.ReplaceAll(text, "\n", "\r\n"))
}

// awaitKeys waits until all that the stand-in has been sent is want.
func (s *seat) awaitKeys(want string) {
	s.Helper()
	s.await(fmt.Sprintf("the keys %q", want), func() bool { return len(s.read("keys")) >= len(want) })
	s.wantKeys(want)
}

func (s *seat) wantKeys(want string) {
	s.Helper()
	if got := s.read("keys"); got != want {
		s.Fatalf("the CLI got the keys %q, want %q", got, want)
	}
}

// quit ends the stand-in, and waits until walle has put all in its records.
func (s *seat) quit() {
	s.Helper()
	s.tell("exit 0")
	if code := s.exitCode(); code != 0 {
		s.Errorf("the exit code is %d", code)
	}
}

// promptFor returns a CLI's recorded prompt, asking about another command. Its lines are as they would be wrapped.
func promptFor(t testing.TB, cli string, lines ...string) string {
	text, err := os.ReadFile("../../testdata/screens/" + cli + "/shell-60.txt")
	if err != nil {
		t.Fatal(err)
	}
	old, indent := "\n touch made.txt\n", "\n "
	if cli == "codex" {
		old, indent, lines = "\n  $ touch made.txt\n", "\n  ", slices.Concat([]string{"$ " + lines[0]}, lines[1:])
	}
	return strings.TrimRight(strings.Replace(string(text), old, indent+strings.Join(lines, indent)+"\n", 1), "\n")
}
