package shadow

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func recording(name string) []byte { return must(os.ReadFile("../../../../testdata/screens/" + name)) }

// newTestTerminal has no CLI: the test reads and writes the tty itself.
func newTestTerminal(t *testing.T, user io.Writer, width int) *terminal {
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = master.Close(), tty.Close() })
	must(term.MakeRaw(int(tty.Fd())))
	terminal := newTerminal(master, tty, user, "/home/user/project")
	terminal.mirror.resize(width, 40)
	return terminal
}

func readClaude(f screen.Frame) *screen.Prompt {
	p, _ := screen.Read("claude", f)
	return p
}

func TestRecordingsParseAtBothWidths(t *testing.T) {
	for name, want := range map[string]string{
		"claude/shell": "Bash touch made.txt", "claude/edit": "Write notes.txt",
		"codex/shell": "Bash touch made.txt", "codex/edit": "Edit /home/user/project/notes.txt",
		"gemini/shell": "Bash touch made.txt", "gemini/edit": "Write notes.txt",
	} {
		provider, _, _ := strings.Cut(name, "/")
		for _, width := range []int{60, 120} {
			terminal := newTestTerminal(t, io.Discard, width)
			var p *screen.Prompt
			for chunk := range slices.Chunk(recording(fmt.Sprintf("%s-%d.raw", name, width)), 401) {
				terminal.display.pass(chunk)
				f, whole := terminal.frame()
				if p, _ = screen.Read(provider, f); whole && p != nil && p.Call.Tool+" "+p.Call.Input != want {
					t.Errorf("%s at %d: on the way, read %+v", name, width, p.Call)
				}
			}
			if p == nil || p.Cut || len(p.Others) > 0 || p.Yes.Key != "1" || p.Selected != 0 || len(p.Options) < 3 {
				t.Errorf("%s at %d: read %+v from\n%s", name, width, p, strings.Join(terminal.Frame().Lines, "\n"))
			}
			if terminal.unread() {
				t.Errorf("%s at %d: the emulator answered the CLI", name, width)
			}
		}
	}
}

func TestATitleIsNotDrawn(t *testing.T) {
	terminal := newTestTerminal(t, io.Discard, 60)
	terminal.display.pass([]byte("a\x1b]0;✳ Claude Code\ab\x1b]0;✋ Action\x1b\\c"))
	if got := terminal.Frame().Lines[0]; got != "abc" {
		t.Errorf("the screen shows %q", got)
	}
}

func TestTheBellWaitsForAGap(t *testing.T) {
	for _, unit := range []string{"\x1b[38;5;1m", "\x1b]0;✳ title\a", "\x1bP+q\x1b\\", "\x1b(B", "❯", "😀"} {
		for i := 1; i < len(unit); i++ {
			var user bytes.Buffer
			d := newTestTerminal(t, &user, 60).display
			d.pass([]byte(unit[:i]))
			d.ring()
			d.pass([]byte(unit[i:]))
			if d.pass([]byte("x")); user.String() != unit+"\ax" {
				t.Errorf("rung %d bytes into %q, the terminal got %q", i, unit, &user)
			}
		}
	}
}

func TestWhatCountsAsTyping(t *testing.T) {
	for input, want := range map[string][]string{
		"\x1b[12;1R\x1b[?62;4c\x1b[>0;1;0c\x1b[0n\x1b[?2026;2$y\x1b[?7u\x1b[8;40;60t\x1b[?997;1n": nil,
		"\x1b]11;rgb:0/0/0\a\x1b]10;rgb:f/f/f\x1b\\\x1bP>|XTerm\x1b\\":                            nil,
		"\x1b[I\x1b[O\x1b[<0;3;4M\x1b[<0;3;4m\x1b[M !!\x1b[97;1:3u":                               nil,
		"é\r\x03":                             {"é", keyEnter, keyInterrupt},
		"\x1b":                                {keyEscape},
		"\x1b[A\x1bOB\x1b[1;1:1B\x1b[Z":       {keyUp, keyDown, keyDown, keyOther},
		"\x1b[99;5u\x1b[99;133u\x1b[27;5;99~": {keyInterrupt, keyInterrupt, keyInterrupt},
		"\x1b[13u\x1b[27u\x1b[49;1:1u":        {keyEnter, keyEscape, "1"},
		"\x1b[200~1\x1b[201~":                 {keyOther, "1", keyOther},
	} {
		for _, size := range []int{len(input), 2, 3} {
			if slices.ContainsFunc(slices.Collect(slices.Chunk([]byte(input), size))[1:], func(c []byte) bool { return string(c) == keyEscape }) {
				continue
			}
			var cli bytes.Buffer
			k := &keyboard{cli: &cli, changed: func() {}}
			for chunk := range slices.Chunk([]byte(input), size) {
				must(k.Write(chunk))
			}
			got, ctrlC := k.take()
			if !slices.Equal(got, want) || ctrlC.IsZero() == slices.Contains(want, keyInterrupt) || k.typed.IsZero() != (want == nil) || cli.String() != input {
				t.Errorf("%q by %d: the keys are %q, want %q", input, size, got, want)
			}
		}
	}
}

func TestApproveSendsNothingInDoubt(t *testing.T) {
	typing := func(input string) func(*terminal, *screen.Prompt) {
		return func(t *terminal, _ *screen.Prompt) {
			k := t.keyboard
			k.note([]byte(input))
			k.heard, k.typed = k.heard.Add(time.Hour), k.typed.Add(time.Hour) // however slow the machine
		}
	}
	for name, c := range map[string]struct {
		change func(*terminal, *screen.Prompt)
		want   screen.Outcome
	}{
		"another command": {func(_ *terminal, p *screen.Prompt) { p.Call.Input = "ls" }, screen.Stale},
		"cut":             {func(_ *terminal, p *screen.Prompt) { p.Cut = true }, screen.Stale},
		"held":            {func(_ *terminal, p *screen.Prompt) { p.Held = true }, screen.Stale},
		"always":          {func(_ *terminal, p *screen.Prompt) { p.Yes = p.Options[1] }, screen.Stale},
		"output on its way": {func(t *terminal, _ *screen.Prompt) {
			must(t.tty.WriteString("\x1b[2J"))
			readable(t.pty, nil)
		}, screen.Stale},
		"selection moved": {func(_ *terminal, p *screen.Prompt) { p.Selected = 3 }, screen.UserTyping},
		"typing":          {typing("x"), screen.UserTyping},
		"half a reply":    {typing("\x1b[12;"), screen.UserTyping},
	} {
		terminal := newTestTerminal(t, io.Discard, 60)
		terminal.display.pass(recording("claude/shell-60.raw"))
		p := readClaude(terminal.Frame())
		c.change(terminal, p)
		if got := terminal.Approve(t.Context(), *p, readClaude); got != c.want || terminal.unread() {
			t.Errorf("%s: the outcome is %s; a key was sent: %v", name, got, terminal.unread())
		}
	}
}

func TestTheSamePromptIsNewOnlyIfTheCLIMovedOn(t *testing.T) {
	prompt := recording("claude/shell-60.raw")
	for above, want := range map[string]screen.Outcome{"": screen.StillThere, "⠙ 12": screen.StillThere, "Done.": screen.Approved} {
		terminal := newTestTerminal(t, io.Discard, 60)
		terminal.patience = 5
		terminal.display.pass(prompt)
		before := terminal.Frame()
		terminal.display.pass(append([]byte("\x1b[2J\x1b[H"+above+"\r\n"), prompt...))
		glances := 0
		got := terminal.verify(t.Context(), *readClaude(before), before, func(f screen.Frame) *screen.Prompt {
			glances++
			return readClaude(f)
		})
		if got != want || glances != terminal.patience {
			t.Errorf("under %q: the outcome is %s after %d glances", above, got, glances)
		}
	}
}

func TestChangingWordsDoNotHideAStuckPromptForEver(t *testing.T) {
	terminal := newTestTerminal(t, io.Discard, 60)
	terminal.patience = 1
	terminal.display.pass(recording("claude/shell-60.raw"))
	p := readClaude(terminal.Frame())
	for i, want := range []screen.Outcome{screen.Approved, screen.Approved, screen.StillThere} {
		if got := terminal.verify(t.Context(), *p, screen.Frame{Lines: []string{"other words"}}, readClaude); got != want {
			t.Errorf("after key %d, the outcome is %s", i+1, got)
		}
	}
}

func TestNoKeyFollowsUnreadInput(t *testing.T) {
	terminal := newTestTerminal(t, io.Discard, 60)
	terminal.Frame()
	if !terminal.press("1") || !readable(terminal.tty, nil) || terminal.press("1") {
		t.Error("want the first key sent, and the second held back")
	}
}

func TestALostScreenHidesWhatWasNotRedrawn(t *testing.T) {
	for name, lose := range map[string]func(*terminal){
		"behind": func(t *terminal) {
			t.mirror.write(make([]byte, maxBacklog), true)
			t.mirror.write([]byte{0}, true)
		},
		"panic": func(t *terminal) {
			t.mirror.emulator.RegisterCsiHandler('z', nil)
			t.display.pass([]byte("\x1b[z"))
		},
	} {
		terminal := newTestTerminal(t, io.Discard, 60)
		terminal.display.pass(recording("claude/shell-60.raw"))
		terminal.Frame()
		lose(terminal)
		terminal.display.pass([]byte("\x1b[Hls"))
		if f := terminal.Frame(); len(f.Lines) > 0 || terminal.mirror.err() == nil {
			t.Errorf("%s: the error is %v, and the screen %q", name, terminal.mirror.err(), f.Lines)
		}
		terminal.display.pass(append([]byte("\x1b[2J\x1b[H"), recording("claude/shell-60.raw")...))
		if readClaude(terminal.Frame()) == nil {
			t.Errorf("%s: it did not recover", name)
		}
	}
}

func TestAFaultInTheGateRingsOnce(t *testing.T) {
	var user bytes.Buffer
	w := &watcher{terminal: newTestTerminal(t, &user, 60)}
	for range 2 {
		w.safely(func() { panic("oops") })
	}
	if notes := w.notes.list(); len(notes) != 1 || user.String() != "\a" {
		t.Errorf("the notes are %q, and the terminal got %q", notes, &user)
	}
}

func TestOnlyASureYesIsTakenForOne(t *testing.T) {
	options := []screen.Option{{Label: "Yes, proceed (y)", Key: "1"}, {Label: "Yes, always (p)", Key: "2"}, {Label: "No (esc)", Key: "3"}}
	for _, c := range []struct {
		keys     []string
		selected int // when last seen
		want     bool
	}{
		{[]string{"1"}, 0, true},
		{[]string{"y"}, 0, true},
		{[]string{"p"}, 0, true},
		{[]string{keyEnter}, 0, true},
		{[]string{keyDown, keyEnter}, 1, true},
		{nil, 0, false},
		{[]string{"3", "1"}, 0, false},
		{[]string{keyEscape, "y"}, 0, false},
		{[]string{keyInterrupt}, 0, false},
		{[]string{"\t", "1"}, 0, false},
		{[]string{keyDown, keyDown, keyEnter}, 0, false},
		{[]string{keyUp, keyEnter}, 2, false},
		{[]string{keyEnter}, 2, false},
	} {
		if m := (matter{keys: c.keys, first: sight{options: options}, last: sight{selected: c.selected}}); m.agreed() != c.want {
			t.Errorf("%+v: got %v", c, !c.want)
		}
	}
}

func TestAnEscalatedPromptOutlastsAResize(t *testing.T) {
	at := func(width int) sight {
		terminal := newTestTerminal(t, io.Discard, width)
		terminal.display.pass(recording(fmt.Sprintf("claude/shell-%d.raw", width)))
		return sightOf(terminal.Frame(), readClaude(terminal.Frame()), nil)
	}
	m := newMatter(at(60))
	if m.prompt = m.first.prompt; !m.goesOn(sight{}) || !m.goesOn(at(120)) {
		t.Error("it was taken for a new prompt")
	}
	if m.hear([]string{"4"}); m.goesOn(sight{}) {
		t.Error("it outlasted its answer")
	}
}

func BenchmarkPassThrough(b *testing.B) {
	output := recording("codex/shell-120.raw")
	d := newTerminal(nil, nil, io.Discard, "").display
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		d.pass(output)
	}
}
