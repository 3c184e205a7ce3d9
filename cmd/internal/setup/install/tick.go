package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// A Tick is what a scheduler is to run. Its paths are absolute.
type Tick struct {
	Walle   string
	Recipes string
	State   string   // empty for the recipe folder's usual one
	Env     []string // NAME=value
}

// Executable returns the path by which a scheduler is to call this walle.
func Executable() (string, error) {
	if self, _ := os.Executable(); strings.Contains(self, "/go-build") {
		return "", errors.New("`go run` leaves no binary to schedule\n  hint: run `go install ./cmd/walle` first")
	}
	return proc.CalledAs()
}

// Environment returns this process's HOME and PATH, less the folders of PATH that
// repeat or that depend on where one stands.
func Environment() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil {
		dirs = []string{"/usr/bin", "/bin"}
	}
	return []string{"HOME=" + os.Getenv("HOME"), "PATH=" + strings.Join(dirs, ":")}
}

func (t Tick) folders() []string {
	if t.State == "" {
		return []string{"--recipes", t.Recipes}
	}
	return []string{"--recipes", t.Recipes, "--state", t.State}
}

func (t Tick) argv(flags ...string) []string {
	return slices.Concat([]string{t.Walle, "tick", "--quiet"}, flags, t.folders())
}

func (t Tick) check() error {
	for _, word := range append(t.argv(), t.Env...) {
		if strings.ContainsFunc(word, unicode.IsControl) {
			return fmt.Errorf("%q holds a control character, which no scheduler can pass on\n  hint: rename that folder", word)
		}
	}
	return nil
}

// script is the tick as a line of shell.
func (t Tick) script() string {
	var words []string
	for _, entry := range t.Env {
		name, value, _ := strings.Cut(entry, "=")
		words = append(words, name+"="+quote(value))
	}
	return strings.Join(append(words, quote(t.argv()...)), " ")
}

// quote never puts a backslash before another or before a %, where crons differ on its meaning.
func quote(argv ...string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if words[i] = (spec.Command{Argv: []string{arg}}).String(); words[i] != arg {
			words[i] = "'" + strings.NewReplacer(`'`, `'"'"'`, `\`, `\''`).Replace(arg) + "'"
		}
	}
	return strings.Join(words, " ")
}

const everyMinute = "* * * * * "

func cronLine(script string) string { return everyMinute + strings.ReplaceAll(script, "%", `\%`) }

// CronLine returns the crontab line that runs the tick.
func (t Tick) CronLine() string { return cronLine(t.script()) }
