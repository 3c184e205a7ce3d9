package shadow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/screen"
)

// A sight is what one look found.
type sight struct {
	prompt   *screen.Prompt
	about    string // the same at any width; empty if nothing approval-shaped is there
	letters  string
	options  []screen.Option
	selected int
}

func sightOf(f screen.Frame, p *screen.Prompt, miss *screen.Miss) sight {
	menu, _ := screen.FindMenu(f)
	s := sight{prompt: p, letters: letters(f), options: menu.Options, selected: menu.Selected}
	switch {
	case p != nil && p.Cut: // scrolling shows another part
		s.about = "cut"
	case p != nil:
		s.about = p.Call.Tool + " " + strings.Join(strings.Fields(p.Call.Input), "")
	case miss != nil: // the conversation may go on round it
		s.about = fmt.Sprint(miss.Reason, menu.Options)
	}
	return s
}

func (s sight) same(t sight) bool {
	return s.about == t.about && (s.prompt == nil || t.prompt != nil && s.prompt.Same(*t.prompt))
}

// maxDoubts is for how many looks a prompt is still the same one, though it is missing
// unanswered, as during a resize, or is drawn again after its answer.
const maxDoubts = 20

// A matter is one prompt, from when it is first judged until it has gone.
type matter struct {
	first, last sight
	prompt      *screen.Prompt // nil if it was not judged
	decision    gate.Decision
	approved    bool     // and the key is still to be sent
	unrung      bool     // it escalated, and the bell is still to be rung
	told        bool     // by the hook, whose decision it is
	keys        []string // the user's, since
	doubts      int
}

func newMatter(s sight) *matter { return &matter{first: s, last: s} }

func (m *matter) hear(keys []string) {
	m.keys = append(m.keys, keys[:min(len(keys), maxKeys-len(m.keys))]...)
}

// goesOn reports whether s is still this matter, and follows it if so.
func (m *matter) goesOn(s sight) bool {
	_, answered := m.answer()
	switch {
	case m.approved && (s.prompt == nil || !s.prompt.Same(*m.prompt)):
		return false
	case s.about == m.first.about:
		if answered && s.letters != m.last.letters { // it may be being asked again
			m.doubts++
			return m.doubts <= maxDoubts
		}
		m.last, m.doubts = s, 0
		return true
	}
	m.doubts++
	return s.about == "" && m.prompt != nil && len(m.keys) == 0 && m.doubts <= maxDoubts
}

// answer returns the first of the user's keys that would end the prompt.
func (m *matter) answer() (at int, ok bool) {
	at = slices.IndexFunc(m.keys, func(key string) bool {
		return key == keyEnter || key == keyEscape || key == keyInterrupt || m.chosenBy(key) >= 0
	})
	return at, at >= 0
}

func (m *matter) chosenBy(key string) int {
	return slices.IndexFunc(m.first.options, func(o screen.Option) bool { return o.Key == key || strings.HasSuffix(o.Label, "("+key+")") })
}

// agreed reports whether the user's keys surely chose a yes. Rules are learned from it, so doubt is no.
func (m *matter) agreed() bool {
	at, ok := m.answer()
	if !ok {
		return false
	}
	moved := m.first.selected
	for _, key := range m.keys[:at] {
		switch key {
		case keyDown:
			moved++
		case keyUp:
			moved--
		default:
			return false
		}
	}
	chosen := m.chosenBy(m.keys[at])
	if m.keys[at] == keyEnter && moved == m.last.selected {
		chosen = moved
	}
	return chosen >= 0 && chosen < len(m.first.options) && m.first.options[chosen].Agrees()
}
