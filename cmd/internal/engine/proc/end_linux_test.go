package proc

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestTimeout(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	c := s.command("sleep 600; true")
	c.Timeout = 50 * time.Millisecond
	c.KeepChildren = func(Result) bool { return true }
	if r, _ := s.run(t.Context(), c); r.String() != "timed out" || r.Signal != syscall.SIGTERM || HasChildren() {
		t.Errorf("got %#v", r)
	}
}

func TestCancelEndsTheWholeTreeAndNothingElse(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	s.launch("exec hold bystander", markerName+"="+NewMarker())
	names := []string{"plain", "setsid", "daemon", "unmarked", "stubborn"}
	r, _ := s.cancelled(`hold plain & setsid hold setsid & (setsid hold daemon &); (env -i hold unmarked &)
		(trap '' TERM; exec env -i setsid hold stubborn) & wait`, names...)
	if r.String() != "cancelled" {
		t.Errorf("got %#v", r)
	}
	s.wantAlive(false, names...)
	s.wantAlive(true, "bystander")
}

func TestIgnoredTermIsFollowedByKill(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	if r, _ := s.cancelled("trap '' TERM; hold child; true", "child"); r.Signal != syscall.SIGKILL || r.ExitCode != -1 {
		t.Errorf("got %#v", r)
	}
	s.wantAlive(false, "child")
}

func TestStoppedScriptGetsToCleanUp(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	r, out := s.cancelled(`trap 'sleep 0.05 && echo tidy; exit 0' TERM; (kill -STOP $$; exec hold child) & wait`, "child")
	if out != "tidy\n" || r.ExitCode != 0 || r.OK() {
		t.Errorf("got %#v, %q", r, out)
	}
}

func TestForkingDoesNotOutrunTheEnd(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	// Each process lives only to start the next, and holds a lock that shows it.
	s.write("hop", `[ -e hop ] && sh hop &`, 0o600)
	s.cancelled("trap '' TERM; exec 9>lock; flock 9; sh hop; hold ready", "ready")
	if r, _ := s.run(t.Context(), s.command("flock -w 10 lock true")); !r.OK() {
		t.Error("a process is left")
	}
}

func TestLeftoversAreEnded(t *testing.T) {
	bothWays(t)
	s := newScene(t)
	c := s.command("hold plain & (setsid hold daemon &); await plain daemon; echo ok; exit 1")
	c.KeepChildren = Result.OK
	if r, out := s.run(t.Context(), c); r.ExitCode != 1 || out != "ok\n" {
		t.Errorf("got %#v, %q", r, out)
	}
	s.wantAlive(false, "plain", "daemon")
}

func TestAdoptFindsWhatHasNoTrace(t *testing.T) {
	if t.Parallel(); !adopting(t) {
		return
	}
	s := newScene(t)
	s.run(t.Context(), s.command("(env -i setsid hold ghost &); await ghost"))
	s.wantAlive(false, "ghost")
	if HasChildren() {
		t.Error("HasChildren")
	}
}

func TestRunsAlongsideEndOnlyTheirOwn(t *testing.T) {
	if t.Parallel(); !adopting(t) {
		return
	}
	s := newScene(t)
	long, short := s.command("hold kept & await kept go"), s.command("await kept; (hold left &); await left")
	long.Alongside, short.Alongside = true, true
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.run(t.Context(), long)
	}()
	s.run(t.Context(), short)
	s.wantAlive(false, "left")
	s.wantAlive(true, "kept")
	s.write("go", "now", 0o600)
	<-done
	s.wantAlive(false, "kept")
}

func TestKeptChildrenOutliveLaterRuns(t *testing.T) {
	if t.Parallel(); !adopting(t) {
		return
	}
	s := newScene(t)
	c := s.command(`(env -i setsid hold ghost &); await ghost
		(await go; (setsid hold marked &); (env -i hold unmarked &)) &`)
	c.KeepChildren = Result.OK
	s.run(t.Context(), c)
	s.run(t.Context(), s.command("echo >go; (env -i setsid hold second &); await marked unmarked second"))
	s.wantAlive(false, "second")
	s.wantAlive(true, "ghost", "marked", "unmarked")

	if !HasChildren() || EndChildren() != nil || HasChildren() {
		t.Error("kept children were not seen, or not ended")
	}
	s.wantAlive(false, "ghost", "marked", "unmarked")
}

func TestWaitChildren(t *testing.T) {
	if t.Parallel(); !adopting(t) {
		return
	}
	s := newScene(t)
	c := s.command("(sleep 0.1; (sleep 0.1; echo done >last) &) &")
	c.KeepChildren = Result.OK
	s.run(t.Context(), c)
	if WaitChildren(); s.read("last") != "done\n" {
		t.Error("it returned early")
	}
}

func TestEndLeftovers(t *testing.T) {
	t.Parallel()
	s, marker := newScene(t), NewMarker()
	marked := markerName + "=" + marker + ".1"
	// The leader is gone, but its session still holds a marked process.
	cmd, leader := s.launch("hold marked & env -i hold unmarked & setsid sh -c '(env -i hold led &); exec hold daemon' &", marked)
	// A marked process in somebody else's session condemns nobody else.
	s.launch(marked + " hold guest & exec hold host")
	names := []string{"marked", "unmarked", "led", "daemon", "guest"}
	s.wantAlive(true, names...)
	_ = cmd.Wait()

	if ended, survivors := EndLeftovers(marker, leader); ended != len(names) || survivors != nil {
		t.Errorf("ended %d, survivors %v", ended, survivors)
	}
	s.wantAlive(false, names...)
	s.wantAlive(true, "host")
}

func TestEndLeftoversGoesByIdentity(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	_, id := s.launch("hold child & exec hold leader", markerName+"="+NewMarker())
	s.wantAlive(true, "leader", "child")
	for _, other := range []Identity{{}, {id.Boot, id.PID, id.Start - 1}, {"another boot", id.PID, id.Start}} {
		if ended, _ := EndLeftovers("", other); ended != 0 || other.Alive() {
			t.Errorf("%+v: ended %d", other, ended)
		}
		if err := other.Signal(syscall.SIGKILL); !errors.Is(err, os.ErrProcessDone) {
			t.Errorf("%+v: Signal = %v", other, err)
		}
	}
	s.wantAlive(true, "leader", "child")
	if ended, _ := EndLeftovers("", id); ended != 2 {
		t.Errorf("ended %d", ended)
	}
	s.wantAlive(false, "leader", "child") // the leader is now a zombie
	if !Self().Alive() {
		t.Error("this process is not alive")
	}
}

func TestEndLeftoversTrustsNoSessionNumber(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	cmd, leader := s.launch("hold stranger &")
	_ = cmd.Wait()
	EndLeftovers(NewMarker(), leader)
	s.wantAlive(true, "stranger")
}

func TestEndLeftoversSparesItselfAndItsAncestors(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	_, out := s.run(t.Context(), s.command("trap '' TERM; hold sibling & await sibling; "+self(t, "end leftovers")+"; echo alive"))
	if out != "1 []\nalive\n" {
		t.Errorf("got %q", out)
	}
}
