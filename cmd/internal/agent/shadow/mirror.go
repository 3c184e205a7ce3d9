package shadow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

const (
	maxBacklog = 16 << 20 // bytes
	unknown    = "\ue000" // fills the cells whose content was lost
)

// A mirror is a headless copy of the screen. Output only joins a queue, so that the
// emulator's pace, or a fault in it, is never felt by the user.
type mirror struct {
	changed func()

	mu      sync.Mutex
	queue   []update
	backlog int
	size    size
	whole   bool // the queue does not end half-way through a picture
	lost    error

	drawing  sync.Mutex
	emulator *vt.Emulator
	trouble  error
}

type size struct{ width, height int }

// An update is output for a screen of a size.
type update struct {
	size   size
	output []byte
}

func (m *mirror) resize(width, height int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.size = size{cmp.Or(width, 80), cmp.Or(height, 24)} // as a CLI takes a terminal that gives no size
	m.queue = append(m.queue, update{size: m.size})
	m.changed()
}

// write keeps p.
func (m *mirror) write(p []byte, whole bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.backlog += len(p); m.backlog > maxBacklog {
		m.queue, m.backlog, m.lost = nil, len(p), errors.New("it fell behind")
	}
	m.queue, m.whole = append(m.queue, update{m.size, p}), whole
	m.changed()
}

// frame catches up with the output. It reports whether that ended on a whole picture.
func (m *mirror) frame() (screen.Frame, bool) {
	m.drawing.Lock()
	defer m.drawing.Unlock()
	m.mu.Lock()
	queue, whole, lost, now := m.queue, m.whole, m.lost, m.size
	m.queue, m.backlog, m.lost = nil, 0, nil
	m.mu.Unlock()
	if lost != nil || m.emulator == nil {
		m.restart(now, lost)
	}
	for _, u := range queue {
		if err := m.apply(u); err != nil {
			m.restart(u.size, err)
		}
	}
	return m.picture(), whole
}

func (m *mirror) apply(u update) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the emulator failed: %v", cause)
		}
	}()
	if u.size != (size{m.emulator.Width(), m.emulator.Height()}) {
		m.emulator.Resize(u.size.width, u.size.height)
	}
	_, err = m.emulator.Write(u.output)
	return err
}

// restart starts a new emulator. After a loss its cells are unknown rather than
// blank: a CLI draws only what changed, and a part of a command can look harmless.
func (m *mirror) restart(s size, loss error) {
	m.emulator = vt.NewEmulator(s.width, s.height)
	m.emulator.SetScrollbackSize(1)
	if replies, ok := m.emulator.InputPipe().(io.Closer); ok {
		_ = replies.Close() // the user's terminal answers the CLI's queries
	}
	if loss != nil {
		m.trouble = fmt.Errorf("walle lost sight of the screen, and may have missed a prompt: %w", loss)
		_, _ = m.emulator.WriteString(strings.Repeat(unknown, s.width*s.height) + "\r")
	}
}

// picture leaves out the lines down to the last that holds an unknown cell.
func (m *mirror) picture() screen.Frame {
	f := screen.Frame{Width: m.emulator.Width(), Cursor: !m.emulator.CursorHidden()}
	for line := range strings.SplitSeq(m.emulator.String(), "\n") {
		if f.Lines = append(f.Lines, strings.TrimRight(line, " \r")); strings.Contains(line, unknown) {
			f.Lines = nil
		}
	}
	return f
}

func (m *mirror) err() error {
	m.drawing.Lock()
	defer m.drawing.Unlock()
	return m.trouble
}

func (m *mirror) caughtUp() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.queue) == 0
}
