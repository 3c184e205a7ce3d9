package shadow

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// leaderVar marks the walle that leads the CLI's session.
const leaderVar = "WALLE_SHADOW_LEADER"

// Leading reports whether this process was started by Run, and so should call Lead.
func Leading() bool { return os.Getenv(leaderVar) != "" }

// Lead runs argv as the foreground job of this process's terminal, and returns its exit code.
//
// It stands where a shell would. A CLI that led the session itself could not be
// suspended: the kernel drops SIGTSTP for a group with no parent in its session.
func Lead(argv []string) (int, error) {
	if err := os.Unsetenv(leaderVar); err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, append(forwarded(), syscall.SIGCONT)...)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for events := follow(cmd.Process.Pid); ; {
		select {
		case sig := <-signals:
			target := cmd.Process.Pid
			if sig == syscall.SIGCONT || sig == syscall.SIGHUP { // a shell sends these to the whole job
				target = -target
			}
			_ = syscall.Kill(target, sig.(syscall.Signal)) // it may just have ended
		case e := <-events:
			if !e.stopped {
				return e.code, e.err
			}
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // which is how Run learns of it
		}
	}
}

func forwarded() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}
}

// An event is a child's stop or its end.
type event struct {
	stopped bool
	code    int // as a shell gives it
	err     error
}

// follow waits for a child, which exec.Cmd cannot do for a stop.
func follow(pid int) <-chan event {
	events := make(chan event)
	go func() {
		for {
			var status syscall.WaitStatus
			switch _, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil); {
			case errors.Is(err, syscall.EINTR):
			case err != nil || status.Exited():
				events <- event{code: status.ExitStatus(), err: err}
				return
			case status.Signaled():
				events <- event{code: 128 + int(status.Signal())}
				return
			default:
				events <- event{stopped: true}
			}
		}
	}()
	return events
}
