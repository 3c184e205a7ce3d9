package install

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/internal/testenv"
)

const awkward = `a b%c'd"e\f$g&<h>`

func planned(t *testing.T, with Scheduler, folder string) Plan {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", "")
	home := t.TempDir()
	dir := filepath.Join(home, folder)
	tick := Tick{Walle: filepath.Join(dir, "walle"), Recipes: dir, Env: []string{"PATH=" + dir + ":/bin"}}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(tick.Walle, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	p, err := NewPlan(with, tick, filepath.Join(home, ".walle"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is for Linux")
	}
	testenv.Need(t, "systemd-analyze")
	for _, folder := range []string{"plain", "a b%c", awkward} {
		verify := exec.Command("systemd-analyze", "verify", "--user", "--man=no")
		verify.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
		for _, f := range planned(t, Systemd, folder).Files {
			if err := f.write(); err != nil {
				t.Fatal(err)
			}
			verify.Args = append(verify.Args, f.Path)
		}
		// It exits 0 for a setting that it ignores, but names the file.
		if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "walle.") {
			t.Errorf("%s: %v\n%s", folder, err, out)
		}
	}
}

func TestTheLaunchAgentKeepsEveryCharacter(t *testing.T) {
	p := planned(t, Launchd, awkward)
	var plist struct {
		Args []string `xml:"dict>array>string"`
		Env  []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(p.Files[0].Text), &plist); err != nil {
		t.Fatal(err)
	}
	dir := p.tick.Recipes
	if !slices.Equal(plist.Args, []string{dir + "/walle", "tick", "--quiet", "--detach", "--recipes", dir}) || !slices.Equal(plist.Env, []string{dir + ":/bin"}) {
		t.Errorf("got %q", plist)
	}
}

func TestALineTooLongForCronBecomesAScript(t *testing.T) {
	tick := Tick{Walle: "/walle", Recipes: "/"}
	tick.Recipes += strings.Repeat("r", crontab.MaxCommand-len(tick.script()))
	if p, _ := NewPlan(Cron, tick, "/h"); len(*p.CronLine) != len(everyMinute)+998 || len(p.Files) != 0 {
		t.Errorf("at the limit: %+v", p)
	}
	tick.Recipes += "r"
	if p, _ := NewPlan(Cron, tick, "/h"); *p.CronLine != "* * * * * /bin/sh /h/tick.sh # walle install" {
		t.Errorf("over the limit: %s", *p.CronLine)
	}
	tick.Recipes = "/a\n* * * * * b"
	if _, err := NewPlan(Cron, tick, "/h"); err == nil {
		t.Error("a path made a second line")
	}
}

func TestTheTurnOfAMinuteIsWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for second, want := range map[int]int{0: 3, 2: 3, 3: 3, 30: 30, 54: 54, 55: 3, 59: 3} {
			c := clock.StartingAt(time.Date(2027, 1, 4, 0, 0, second, 0, time.UTC))
			if AvoidTurnOfMinute(t.Context(), c); c.Now().Second() != want {
				t.Errorf("from second %d it went on at %d, want %d", second, c.Now().Second(), want)
			}
		}
	})
}
