package shadow

import (
	"context"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/engine/clock"
)

const (
	glance    = 20 * time.Millisecond
	maxUnsure = 2
)

// A terminal is the CLI's: a pty, with both its streams watched. It is a screen.Terminal.
type terminal struct {
	pty, tty *os.File
	dir      string
	patience int // glances for a prompt to go; they are counted, so that time spent suspended is not
	unsure   int // keys in a row whose prompt was never seen to go
	display  *display
	keyboard *keyboard
	mirror   *mirror
	changes  chan struct{} // holds a value if there has been output, a key or a resize
}

func newTerminal(pty, tty *os.File, user io.Writer, dir string) *terminal {
	t := &terminal{pty: pty, tty: tty, dir: dir, patience: 250, changes: make(chan struct{}, 1)}
	t.mirror = &mirror{changed: t.changed}
	t.display = &display{pty: pty, user: user, mirror: t.mirror}
	t.keyboard = &keyboard{cli: pty, changed: t.changed}
	return t
}

func (t *terminal) changed() {
	select {
	case t.changes <- struct{}{}:
	default:
	}
}

func (t *terminal) Frame() screen.Frame {
	f, _ := t.frame()
	return f
}

func (t *terminal) frame() (f screen.Frame, whole bool) {
	t.display.flush()
	f, whole = t.mirror.frame()
	f.Dir = t.dir
	return f, whole
}

func (t *terminal) Approve(ctx context.Context, p screen.Prompt, reread func(screen.Frame) *screen.Prompt) screen.Outcome {
	if yes, ok := screen.OneTimeYes(p.Options); p.Cut || p.Held || !ok || p.Yes != yes {
		return screen.Stale
	}
	for range t.patience {
		f, whole := t.frame()
		live := reread(f)
		switch {
		case ctx.Err() != nil, whole && (live == nil || !live.Same(p)):
			return screen.Stale
		case t.keyboard.busy(), whole && live.Selected != p.Selected:
			return screen.UserTyping
		case whole && t.press(p.Yes.Key):
			return t.verify(ctx, p, f, reread)
		}
		clock.Sleep(ctx, glance)
	}
	return screen.Stale
}

// press sends a key, unless anything has happened since the last frame. It does
// nothing slow, since the user's keys wait for it.
func (t *terminal) press(key string) bool {
	if !t.keyboard.writing.TryLock() {
		return false
	}
	defer t.keyboard.writing.Unlock()
	if t.keyboard.busy() || t.unread() || !t.display.still() {
		return false
	}
	_, err := io.WriteString(t.pty, key)
	return err == nil
}

// unread reports whether input is waiting for the CLI. It might answer this prompt, and leave a key for the next.
func (t *terminal) unread() bool { return readable(t.tty, &unix.Timeval{}) }

// verify waits for p to go. The same question may follow with no gap, and then only
// the words round it change. That counts only when time is up, since a CLI may also
// redraw a prompt that it has the answer to, and a second key would go astray. It
// counts only so often, since the words round a stuck prompt may change too.
func (t *terminal) verify(ctx context.Context, p screen.Prompt, before screen.Frame, reread func(screen.Frame) *screen.Prompt) screen.Outcome {
	var gone, movedOn bool
	for range t.patience {
		if !clock.Sleep(ctx, glance) { // the CLI has ended
			return screen.Approved
		}
		f, whole := t.frame()
		if !whole || t.unread() {
			continue
		}
		live, wasGone := reread(f), gone
		if gone = live == nil || !live.Same(p); gone && wasGone { // one glance can fall inside a redraw
			t.unsure = 0
			return screen.Approved
		}
		movedOn = letters(f) != letters(before)
	}
	if t.unsure++; movedOn && t.unsure <= maxUnsure {
		return screen.Approved
	}
	t.unsure = 0
	return screen.StillThere
}

// letters is what a frame says, less its layout, spinners and timers.
func letters(f screen.Frame) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, strings.Join(f.Lines, ""))
}
