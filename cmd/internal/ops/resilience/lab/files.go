package lab

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Offline is the switch that takes the channel down.
const Offline = "offline"

// Path returns the full path of a file in the lab.
func (l *Lab) Path(name string) string { return filepath.Join(l.dir, name) }

// Read returns a file's text. A missing file is empty.
func (l *Lab) Read(name string) string {
	text, err := os.ReadFile(l.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		l.Check(err)
	}
	return string(text)
}

// Write writes a file in place.
func (l *Lab) Write(name, text string) {
	if l.err == nil {
		l.Check(os.WriteFile(l.Path(name), []byte(text), 0o600))
	}
}

// Delete deletes a file, if it is there.
func (l *Lab) Delete(name string) {
	if l.err == nil {
		l.Check(os.RemoveAll(l.Path(name)))
	}
}

// Switch makes or deletes a file that jobs test for.
func (l *Lab) Switch(name string, on bool) {
	if on {
		l.Write(name, "")
	} else {
		l.Delete(name)
	}
}

// Recipes sets the lab's jobs.
func (l *Lab) Recipes(yaml string) {
	l.set = nil
	l.Write("recipes/jobs.yaml", yaml)
}

// Lines returns the lines that jobs have written to a file.
func (l *Lab) Lines(name string) []string {
	return strings.FieldsFunc(l.Read(name), func(r rune) bool { return r == '\n' })
}

// ExpectEffects checks how many lines jobs have written to a file.
func (l *Lab) ExpectEffects(name string, want int, when string) {
	got := len(l.Lines(name))
	l.Expect(got == want, "%s, the effects in %q number %d, not %d", when, name, got, want)
}

// ExpectNoRepeats checks that no line is twice in any of the files.
func (l *Lab) ExpectNoRepeats(names ...string) {
	for _, name := range names {
		lines := l.Lines(name)
		slices.Sort(lines)
		for i := 1; i < len(lines); i++ {
			l.Expect(lines[i] != lines[i-1], "the effect of %s for %s happened twice", name, lines[i])
		}
	}
}

// AwaitEffects waits until jobs have written so many lines to a file.
func (l *Lab) AwaitEffects(name string, count int) {
	l.Await("the effects in "+name, func() bool { return len(l.Lines(name)) >= count })
}

// A Gate holds jobs in the middle of their work, in `read _ < ~/NAME`. It is a
// named pipe rather than a file to poll for, so that those who wait also go on if
// the lab's process is killed.
type Gate struct {
	lab  *Lab
	pipe *os.File
}

// Gate returns a new gate, shut.
func (l *Lab) Gate(name string) *Gate {
	g := &Gate{lab: l}
	if l.Check(syscall.Mkfifo(l.Path(name), 0o600)); l.err != nil {
		return g
	}
	var err error
	g.pipe, err = os.OpenFile(l.Path(name), os.O_RDWR, 0)
	if l.Check(err); err == nil {
		l.gates = append(l.gates, g)
	}
	return g
}

// Open lets through the jobs that wait, and those yet to come.
func (g *Gate) Open() {
	const passes = 256
	if g.lab.err == nil {
		_, err := g.pipe.WriteString(strings.Repeat("\n", passes))
		g.lab.Check(err)
	}
}

func (l *Lab) closeGates() {
	for _, g := range l.gates {
		_ = os.Remove(g.pipe.Name()) // first, or a latecomer would wait in open for good
		g.pipe.Close()
	}
	l.gates = nil
}
