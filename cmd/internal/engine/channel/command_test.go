package channel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

const sampleJSON = `{"id":"backup.7","host":"nas","title":"backup is failing","text":"disk full","alerts":[]}`

func script(text string) spec.Channel { return spec.Channel{Command: spec.Command{Script: text}} }

func TestCommandGetsJSONAndTheFile(t *testing.T) {
	t.Setenv("A", "process")
	t.Setenv("B", "process")
	dir := t.TempDir()
	equal(t, Send(t.Context(), script(`{ cat; echo $A $B; } > got`), envWith(t, "B=file"), dir, sample()), nil)
	got, _ := os.ReadFile(filepath.Join(dir, "got"))
	equal(t, string(got), sampleJSON+"\nprocess file\n")
}

func TestCommandGetsAsMuchTextAsAVariableHolds(t *testing.T) {
	dir, m := t.TempDir(), sample()
	m.Text = "\x00" + strings.Repeat("😀", 40_000)
	equal(t, Send(t.Context(), script(`printf '%s\n%s' "$WALLE_TITLE" "$WALLE_TEXT" > got`), Env{}, dir, m), nil)
	got, _ := os.ReadFile(filepath.Join(dir, "got"))
	equal(t, string(got), "backup is failing\n"+strings.Repeat("😀", 29_998)+"…")
}

func TestCommandFailure(t *testing.T) {
	t.Setenv("MY_TOKEN", "hidden-1")
	env := envWith(t, "ROOM=hidden-2\nHOOK=https://example.com/hidden-3")
	send := func(c spec.Channel) error { return Send(t.Context(), c, env, "", sample()) }
	wantSaid(t, send(script(`echo out; echo no $MY_TOKEN $ROOM $HOOK >&2; exit 3`)), "exit code 3: no *** *** ***")
	wantSaid(t, send(spec.Channel{Command: spec.Command{Argv: []string{"no-such-program"}}}), "no-such-program")

	env = LoadEnv(spec.Settings{EnvFile: filepath.Join(t.TempDir(), "gone")})
	wantSaid(t, send(script("false")), "it ran without env_file")
	env.Timeout = 50 * time.Millisecond
	wantSaid(t, send(script("sleep 60")), "timed out after 50ms")
}
