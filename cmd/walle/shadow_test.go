package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// wantTrail checks the gate's decisions, oldest first, each as "DECISION STAGE INPUT".
func (d *desk) wantTrail(want ...string) {
	d.Helper()
	if got := d.trail(); !slices.Equal(got, want) {
		d.Errorf("the audit trail is %q, want %q", got, want)
	}
}

func (d *desk) trail() (decisions []string) {
	s, err := site.Open(d.path("recipes"), d.path("state"), clock.StartingAt(d.now))
	d.check(err)
	entries, err := warden.Trail(s.Ledger, 100, func(warden.Entry) bool { return true })
	d.check(err)
	for _, e := range slices.Backward(entries) {
		decisions = append(decisions, fmt.Sprint(e.Decision.Decision, " ", e.Stage, " ", e.Input))
	}
	return decisions
}

func (d *desk) inboxSize() int {
	var inbox struct{ Items []json.RawMessage }
	d.check(json.Unmarshal([]byte(d.do("sh", "-c", `"$0" inbox --json; true`, walle)), &inbox))
	return len(inbox.Items)
}

func (s *seat) modes() term.State {
	state, err := term.GetState(int(s.tty.Fd()))
	s.check(err)
	return *state
}

func TestShadowPassesEverythingThrough(t *testing.T) {
	s := newDesk(t).newSeat()
	settings := s.do("sh", "-c", `stty erase ^H < "$0"; stty -g < "$0"`, s.tty.Name())
	before := s.modes()
	// The shell outlives walle: on macOS a terminal is revoked when its session's leader ends.
	s.start("sh", "-c", `"$@"; echo $? > code; read -r line`, "sh", walle, "gate", "shadow", "--", s.standInAs("claude"), "--help", "--", "two words")
	s.order(`printf '%s|' "$@" "$(env | grep SHADOW)" > args; stty size <&3 > size`)
	if args, size := s.read("args"), s.read("size"); args != "--help|--|two words||" || size != "40 60\n" || s.read("settings") != settings {
		t.Errorf("the CLI started with %q, the size %q and the settings %q", args, size, s.read("settings"))
	}

	var every []byte
	for b := range 256 {
		every = append(every, byte(b))
	}
	const query, reply = "\x1b[H\x1b[6n", "\x1b[1;1R"
	s.emit(query)
	s.awaitKeys(reply)
	s.press(string(every))
	s.awaitKeys(reply + string(every))

	s.resize(100, 30)
	s.await("the new size", func() bool { s.order("stty size <&3 > size"); return s.read("size") == "30 100\n" })

	flood := strings.Repeat(string(every), 1000)
	s.write("bytes", flood)
	s.tell("cat bytes; exit 7")
	s.await("the last of the output", func() bool { return len(s.output()) >= len(query+flood) && s.read("code") != "" })
	if s.output() != query+flood || s.read("code") != "7\n" || s.modes() != before {
		t.Errorf("got %d bytes of %d, and the exit code %q; restored: %v", len(s.output()), len(query+flood), s.read("code"), s.modes() == before)
	}
}

func TestShadowPassesSignalsOn(t *testing.T) {
	d := newDesk(t)
	s := d.shadow("claude")
	s.order(`trap 'exit 9' TERM`)
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	if code := s.exitCode(); code != 9 {
		t.Errorf("after TERM, the exit code is %d", code)
	}
	s = d.shadow("claude")
	s.tell("kill -KILL $$ $reader")
	if code := s.exitCode(); code != 128+9 {
		t.Errorf("after KILL, the exit code is %d", code)
	}
	s = d.shadow("claude")
	s.order(`trap 'echo > hung-up; exit' HUP`)
	s.check(s.cmd.Process.Kill())
	s.await("the CLI to follow walle", func() bool { return s.has("hung-up") })
}

func TestShadowSuspendsWithItsCLI(t *testing.T) {
	s := newDesk(t).newSeat()
	cooked := s.modes()
	s.start("sh", "-mc", `"$@"; echo suspended; read -r line; fg; echo $? > code`, "sh", walle, "gate", "shadow", "--", s.standInAs("claude"))
	s.order("true")
	raw := s.modes()
	s.tell("kill -TSTP 0")
	s.await("the shell", func() bool { return strings.Contains(s.output(), "suspended") })
	if s.modes() != cooked {
		t.Error("the terminal was not restored")
	}
	s.resize(70, 45)
	s.press("\n")
	s.order("stty size <&3 > size")
	if s.modes() != raw || s.read("size") != "45 70\n" {
		t.Errorf("after fg the size is %q; raw: %v", s.read("size"), s.modes() == raw)
	}
	s.tell("exit 3")
	s.await("the exit code", func() bool { return s.read("code") == "3\n" })
}

func TestShadowApprovesEachPromptOnce(t *testing.T) {
	s := newDesk(t).shadow("claude")
	prompt := promptFor(t, "claude", "touch a")
	s.show(prompt)
	s.awaitKeys("1")
	s.show("Working.")
	time.Sleep(200 * time.Millisecond) // with no gap it would still count, but only after a wait
	s.show("Done.\n" + prompt)
	s.awaitKeys("11")
	s.show("Done.")
	s.quit()
	s.wantKeys("11")
	s.wantTrail("approve default touch a", "approve default touch a")
	s.awaitBells(0)
}

func TestShadowEscalatesOnce(t *testing.T) {
	s := newDesk(t).shadow("claude")
	s.show(promptFor(t, "claude", "rm -rf old"))
	s.awaitBells(1)
	s.await("the alert", func() bool { return strings.Contains(s.read("alerts"), "rm -rf old") })
	s.press("\x1b[B")
	s.show(strings.NewReplacer("❯ 1.", "  1.", "  2.", "❯ 2.").Replace(promptFor(t, "claude", "rm -rf old")))
	if n := s.inboxSize(); n != 1 {
		t.Errorf("the inbox has %d items", n)
	}
	s.press("4")
	s.awaitKeys("\x1b[B4")

	// If this break were a space, the removal would be a comment.
	s.show(promptFor(t, "claude", "│ echo one two three four five six seven eight nine ten #", "│ rm -rf old"))
	s.awaitBells(2)
	tall, err := os.ReadFile("../../testdata/screens/claude/tall-60.txt")
	s.check(err)
	s.show(strings.TrimRight(string(tall), "\n"))
	s.awaitBells(3)
	s.await("the alert", func() bool { return strings.Contains(s.read("alerts"), "cut off") })
	s.quit()
	s.wantKeys("\x1b[B4")
	if trail, n := s.trail(), s.inboxSize(); len(trail) != 3 || n != 0 {
		t.Errorf("the inbox has %d items after %q", n, trail)
	}
}

func TestShadowLeavesWhatWasMeantForAPerson(t *testing.T) {
	d := newDesk(t)
	d.write("recipes/policy.yaml", "kind: Policy\ndeny: ['Edit(//srv/prod/**)']")
	s := d.shadow("claude")
	// Only the hook knows that the agent has moved to another folder.
	d.do("sh", "-c", `echo "$1" | "$0" gate hook --recipes recipes --now "$2"`, walle,
		`{"hook_event_name": "PreToolUse", "transcript_path": "t", "cwd": "/srv/prod", "tool_name": "Bash", "tool_input": {"command": "touch a"}}`,
		d.now.Add(time.Hour).Format(time.RFC3339))
	s.show(promptFor(t, "claude", "touch a"))
	s.awaitBells(1)
	asked, err := os.ReadFile("../../testdata/screens/claude/asked-by-rule-60.txt")
	s.check(err)
	s.show(string(asked))
	s.await("the alert", func() bool { return strings.Contains(s.read("alerts"), "own rules") })
	s.quit()
	s.wantKeys("")
	s.wantTrail("escalate rules touch a", "escalate rules touch made.txt")
	if n := strings.Count(s.read("alerts"), `"title"`); n != 2 {
		t.Errorf("there were %d alerts, want one for each call", n)
	}
}

func TestShadowWaitsForTheUser(t *testing.T) {
	s := newDesk(t).shadow("claude")
	typed, last, longest := "", time.Now(), time.Duration(0)
	typeOne := func() {
		before := last
		last = time.Now()
		s.press("x")
		typed += "x"
		s.await("the key", func() bool { return strings.Count(s.read("keys"), "x") == len(typed) })
		longest = max(longest, time.Since(before))
	}
	typeOne()
	s.show(promptFor(t, "claude", "touch a"))
	for after := 0; after < 10; time.Sleep(50 * time.Millisecond) {
		typeOne()
		after += len(s.trail())
	}
	if got := s.read("keys"); got != typed && max(longest, time.Since(last)) < time.Second { // a busy machine can make any typist pause
		t.Fatalf("the CLI got the keys %q", got)
	}
	s.await("the yes", func() bool {
		s.press("\x1b[<35;5;5M\x1b[I") // the mouse moves, and the window gains focus
		return strings.Contains(s.read("keys"), "1")
	})
	s.show("Done.")
	s.quit()
	s.wantTrail("approve default touch a")
}

func TestShadowChecksTheScreenBeforeTheKey(t *testing.T) {
	d := newDesk(t)
	d.write("recipes/policy.yaml", "kind: Policy\nverifier: {command: 'touch ~/asked; until test -e ~/go; do sleep 0.02; done'}")
	s := d.shadow("claude")
	s.show(promptFor(t, "claude", "touch a"))
	s.await("the verifier", func() bool { return s.has("asked") })
	s.show(promptFor(t, "claude", "rm -rf old"))
	s.await("output to pass the verifier", func() bool { return strings.Contains(s.output(), "rm -rf old") })
	s.write("go", "")
	s.awaitBells(1)
	s.quit()
	s.wantKeys("")
}

func TestShadowSaysNothingOfAPromptThatWasAnsweredMeanwhile(t *testing.T) {
	d := newDesk(t)
	d.write("recipes/policy.yaml", "kind: Policy\nverifier: {command: 'touch ~/asked; until test -e ~/go; do sleep 0.02; done; false'}")
	s := d.shadow("claude")
	s.show(promptFor(t, "claude", "touch a"))
	s.await("the verifier", func() bool { return s.has("asked") })
	s.press("4")
	s.show(promptFor(t, "claude", "rm -rf old"))
	s.write("go", "")
	s.await("the alert", func() bool { return strings.Contains(s.read("alerts"), "rm -rf old") })
	s.quit()
	if s.awaitBells(1); strings.Contains(s.read("alerts"), "touch a") {
		t.Errorf("the alerts are %q", s.read("alerts"))
	}
}

func TestShadowNeverSendsASecondKey(t *testing.T) {
	s := newDesk(t).shadow("codex")
	s.show(promptFor(t, "codex", "touch a"))
	s.awaitBells(1)
	s.await("the alert", func() bool { return strings.Contains(s.read("alerts"), "did not go away") })
	s.quit()
	s.wantKeys("1")
}

func TestShadowGivesCodexItsLaunchHealth(t *testing.T) {
	d := newDesk(t)
	d.write("recipes/providers.yaml", "kind: Provider\nname: codex\ntype: codex-cli\nlaunch_health: {force_https: true}")
	d.write(".codex/config.toml", "[mcp_servers.docs]\ncommand = 'true'")
	d.env = append(d.env, "OPENAI_API_KEY="+mockKey)
	s := d.shadow("codex", "resume", "nothing")
	s.order(`echo "$OPENAI_API_KEY$RUST_LOG$1 $5 $6" > args`)
	if got := s.read("args"); got != "-c resume nothing\n" || s.output() != "" {
		t.Errorf("Codex got %q, after walle wrote %q", got, s.output())
	}
	s.quit()
	s.await("the notes", func() bool {
		return strings.Contains(s.output(), "walle: removed the inherited OPENAI_API_KEY") && strings.Contains(s.output(), `resume of "nothing" is unverified`)
	})
}

func TestShadowRefusesBadUsage(t *testing.T) {
	d := newDesk(t)
	refuses := func(args, want string) {
		d.wantText(args, d.do("sh", "-c", `"$0" gate shadow --recipes recipes `+args+` 2>&1; test $? = 2`, walle), want)
	}
	refuses("-- sh", "shadow needs a terminal")
	refuses("sh -V", "put -- before sh")
	refuses("-- no-such-cli", "cannot run no-such-cli")
	refuses("--provider clod -- sh", "give claude, codex or gemini")
	d.write("recipes/policy.yaml", "kind: Policy\ndefault: maybe")
	refuses("-- sh", "policy.yaml:2")
}
