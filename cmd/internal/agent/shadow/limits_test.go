package shadow

import (
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

func TestTwentyNotesAreKept(t *testing.T) {
	var n notebook
	for i := range 21 {
		n.add(fmt.Errorf("trouble %d", i))
	}
	if notes := n.list(); len(notes) != 20 || notes[19] != "trouble 19" {
		t.Errorf("it has %q", notes)
	}
}

func TestTheScreenMayFall16MiBBehind(t *testing.T) {
	m := newTestTerminal(t, io.Discard, 60).mirror
	if m.write(make([]byte, 16<<20), true); m.lost != nil {
		t.Errorf("at the limit, %v", m.lost)
	}
	if m.write([]byte{0}, true); m.lost == nil {
		t.Error("it kept a byte more")
	}
}

func TestAKeyCountsAsTypingForASecondAndAHalf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := &keyboard{cli: io.Discard, changed: func() {}}
		must(k.Write([]byte("x")))
		time.Sleep(1499 * time.Millisecond)
		before := k.busy()
		time.Sleep(time.Millisecond)
		if !before || k.busy() {
			t.Errorf("just before, busy is %t, and then %t", before, k.busy())
		}
	})
}

func TestAPromptHasFiveSecondsToGo(t *testing.T) {
	terminal := newTestTerminal(t, io.Discard, 60)
	terminal.display.pass(recording("claude/shell-60.raw"))
	f := terminal.Frame()
	p := readClaude(f)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		got := terminal.verify(t.Context(), *p, f, func(screen.Frame) *screen.Prompt { return p })
		if waited := time.Since(began); got != screen.StillThere || waited != 5*time.Second {
			t.Errorf("after %v the outcome is %s", waited, got)
		}
	})
}
