package shadow

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// A session joins the user's terminal to the CLI's.
type session struct {
	*terminal
	cooked *term.State // the user's terminal as it was found
}

// open makes a pty with the size and the settings of the user's terminal.
func open(dir string) (*session, error) {
	cooked, err := term.GetState(syscall.Stdin)
	if err != nil {
		return nil, err
	}
	master, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a pty: %w", err)
	}
	s := &session{newTerminal(master, tty, os.Stdout, dir), cooked}
	s.resize()
	return s, term.Restore(int(tty.Fd()), cooked)
}

func (s *session) resize() {
	size, err := pty.GetsizeFull(os.Stdin)
	if err != nil { // the terminal has gone
		size = &pty.Winsize{}
	}
	s.mirror.resize(int(size.Cols), int(size.Rows)) // first, so that the redraw lands on the new size
	_ = pty.Setsize(s.pty, size)
}

// run passes everything through until the CLI ends, and returns its exit code.
func (s *session) run(c Command) (int, error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(forwarded(), syscall.SIGWINCH, syscall.SIGCONT)...)
	defer signal.Stop(signals)
	if _, err := term.MakeRaw(syscall.Stdin); err != nil {
		return 0, err
	}
	defer s.restore()
	leader, err := s.start(c)
	if err != nil {
		return 0, err
	}
	defer s.display.close()
	go s.display.run()
	go func() { _, _ = io.Copy(s.keyboard, os.Stdin) }() // a terminal that has gone also sends a hang-up
	for events := follow(leader.Pid); ; {
		select {
		case sig := <-signals:
			s.handle(sig, leader)
		case e := <-events:
			if !e.stopped {
				return e.code, e.err
			}
			s.suspend()
			s.handle(syscall.SIGCONT, leader)
		}
	}
}

func (s *session) start(c Command) (*os.Process, error) {
	cmd := exec.Command(c.Leader[0], slices.Concat(c.Leader[1:], c.Argv)...)
	cmd.Env = append(slices.Clip(c.Env), leaderVar+"=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.tty, s.tty, s.tty
	if !term.IsTerminal(syscall.Stderr) {
		cmd.Stderr = os.Stderr
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err := cmd.Start()
	return cmd.Process, err
}

func (s *session) handle(sig os.Signal, leader *os.Process) {
	switch sig {
	case syscall.SIGWINCH:
		s.resize()
		return
	case syscall.SIGCONT: // the shell has had the terminal meanwhile
		_, _ = term.MakeRaw(syscall.Stdin)
		s.resize()
	}
	_ = leader.Signal(sig) // it may just have ended
}

// suspend stops walle's job, as the CLI has stopped its own, until the shell continues it.
func (s *session) suspend() {
	s.display.flush()
	s.restore()
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to go back to, the kernel drops the signal
	}
}

func (s *session) restore() { _ = term.Restore(syscall.Stdin, s.cooked) }
