package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/setup/crontab"
)

// A Scheduler is what calls the tick.
type Scheduler string

// The schedulers.
const (
	Cron    Scheduler = "cron"
	Systemd Scheduler = "systemd"
	Launchd Scheduler = "launchd"
)

// Detect returns the scheduler that suits this machine.
func Detect() (Scheduler, error) {
	_, noCron := exec.LookPath("crontab")
	switch {
	case runtime.GOOS == "darwin":
		return Launchd, nil
	case noCron == nil:
		return Cron, nil
	case disk.Exists("/run/systemd/system"):
		return Systemd, nil
	}
	return "", errors.New("this machine has neither cron nor systemd\n  hint: install cron, or keep `walle tick --loop` running")
}

// A Plan is all that a scheduler must be given.
type Plan struct {
	With     Scheduler `json:"with"`
	CronLine *string   `json:"cron_line"`
	Files    []File    `json:"files"`

	tick Tick
	home string
}

// A File is one that a Plan writes.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// NewPlan works out how a scheduler is to run a tick. home is walle's own folder.
func NewPlan(with Scheduler, t Tick, home string) (Plan, error) {
	p := Plan{With: with, Files: []File{}, tick: t, home: home}
	switch with {
	case Cron:
		line := t.CronLine()
		if len(line)-len(everyMinute) > crontab.MaxCommand {
			script := File{filepath.Join(home, "tick.sh"), "# Written by `walle install`, as it is too long for a line of cron.\n" + t.script() + "\n"}
			p.Files, line = []File{script}, cronLine(quote("/bin/sh", script.Path))
		}
		p.CronLine = new(crontab.Mark(line))
	case Systemd:
		p.Files = units(t, filepath.Dir(home))
	case Launchd:
		p.Files = []File{launchAgent(t, home)}
	default:
		return p, fmt.Errorf("there is no scheduler %q\n  hint: choose cron, systemd or launchd", with)
	}
	return p, t.check()
}

func (f File) write() error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return err
	}
	return disk.Replace(f.Path, []byte(f.Text), 0o644)
}
