package proc

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// keepersTime lets a keeper give its job the whole grace, and then record that.
const keepersTime = 6 * time.Second

// Init does the duties of PID 1 for argv, which it runs with this process's
// standard streams and environment: it passes on TERM, INT and HUP, and reaps
// orphans. A container dies with its PID 1, so when argv has exited, Init sends
// TERM to its remaining children and gives them 6 s. It returns argv's exit
// code, or as a shell does, 128 plus the signal, or 127 if it could not start.
func Init(argv []string) (exitCode int) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer signal.Stop(signals)

	id, exited, err := startMain(argv)
	if err != nil {
		fmt.Fprintln(os.Stderr, "walle:", err)
		return 127
	}
	for {
		select {
		case sig := <-signals:
			_ = id.Signal(sig.(syscall.Signal)) // if it is gone, the other case follows
		case status := <-exited:
			dismissChildren()
			if status.Signaled() {
				return 128 + int(status.Signal())
			}
			return status.ExitStatus()
		}
	}
}

func startMain(argv []string) (Identity, <-chan syscall.WaitStatus, error) {
	if len(argv) == 0 {
		return Identity{}, nil, errNoCommand
	}
	if err := Adopt(); err != nil {
		return Identity{}, nil, err
	}
	path, err := LookPath(argv[0], "", nil)
	if err != nil {
		return Identity{}, nil, err
	}
	id, exited, err := adopter.Load().spawn(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return Identity{}, nil, explainStart(path, "", err)
	}
	return id, exited, nil
}

// dismissChildren signals no deeper, because each keeper ends its own job.
func dismissChildren() {
	self := os.Getpid()
	for _, p := range processes() {
		if p.parent == self {
			_ = p.identity().Signal(syscall.SIGTERM)
		}
	}
	adopter.Load().wait(time.After(keepersTime))
}
