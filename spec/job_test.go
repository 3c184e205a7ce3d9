package spec

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

func TestShortestRecipe(t *testing.T) {
	set := files{"sub/Sync Café.v2.yml": "# Calendars\nschedule: every 15m\nrun: ./sync.sh\n"}.load(t)
	schedule, err := ParseSchedule("every 15m", "")
	must(t, err)
	equal(t, set.Jobs, []*Job{{
		Name: "sync-cafe-v2", Kind: "Skill", File: filepath.Join(set.Dir, "sub/Sync Café.v2.yml"), Line: 2, Origin: Origin{Recipes: set.Dir, Home: os.Getenv("HOME")},
		Enabled: true, Schedule: schedule, CatchUp: Forever,
		Phases: []Phase{{Run: Command{Script: "./sync.sh"}, IfInterrupted: Skip}},
		Shell:  "/bin/sh", Dir: filepath.Join(set.Dir, "sub"), Timeout: 24 * time.Hour, OKExitCodes: []int{0},
		Breaker: Breaker{
			Failures: 10,
			Backoff:  []time.Duration{30 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute},
			Probes:   []time.Duration{time.Hour, 6 * time.Hour, 24 * time.Hour},
		},
		IfInterrupted: Skip, Workspace: Workspace{Mode: Current},
	}})
	equal(t, set.Settings, Settings{MaxParallel: 16, Retention: Retention{Runs: 100}})
}

func TestEveryKeyOfASkill(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	got := validJob(t, files{"other.yaml": `
kind: skill
name: job
description: Everything.
enabled: no
deprecated: use job2
schedule: 0 3 * * *
timezone: UTC
jitter: 15 min
catch_up: 2d
run: [~/bin/sync, 0755, no, ~/as-typed]
shell: bash -eu
dir: ~
stdin: "a\nb"
env: {MODE: 0755, V: 1.10, B: no, H: ~, N: null, E: , D: 2030-01-01, X: 0x1F}
env_file: ../env
secrets: DSN
requires: {commands: [git, bin/tool], env: DSN, files: [~/.netrc], check: true, expires: 2030-01-31}
when: "! test -e paused"
timeout: none
ok_exit_codes: [0, 24]
proof:
  - {file: out/*.tgz, min_bytes: 1_000, contains: ok}
  - {file: ~/out}
  - {command: [test, -s, out]}
  - {http: "http://localhost/up", status: 204}
breaker: {failures: "3", backoff: 1m, probes: [2h], keep_probing: true}
if_interrupted: RERUN
retry_on_failure: 2
stale_after: 1 week
lock: db
keep_children: on
notify: {channels: [], events: failed}
require_acceptance: true
pin: lib.sh
permissions: {write_roots: [], network: example.com}
`})
	dir := filepath.Dir(got.File)
	schedule, err := ParseSchedule("0 3 * * *", "UTC")
	must(t, err)
	equal(t, got, &Job{
		Name: "job", Kind: "Skill", Description: "Everything.", File: got.File, Line: 2, Origin: got.Origin,
		Deprecated: "use job2", Schedule: schedule, Jitter: 15 * time.Minute, CatchUp: 48 * time.Hour,
		Phases: []Phase{{
			Run: Command{Argv: []string{"/home/ada/bin/sync", "0755", "no", "~/as-typed"}},
			Proof: []Proof{
				{File: "out/*.tgz", MinBytes: 1000, Contains: "ok"},
				{File: "/home/ada/out"},
				{Command: Command{Argv: []string{"test", "-s", "out"}}},
				{HTTP: "http://localhost/up", Status: 204},
			},
			IfInterrupted: Rerun,
		}},
		Shell: "bash -eu", Dir: "/home/ada", Stdin: "a\nb",
		Env: map[string]string{
			"MODE": "0755", "V": "1.10", "B": "no", "H": "~", "N": "null", "E": "", "D": "2030-01-01", "X": "0x1F",
		},
		EnvFile: filepath.Join(dir, "../env"), Secrets: []string{"DSN"},
		Requires: Requires{
			Commands: []string{"git", dir + "/bin/tool"}, Env: []string{"DSN"}, Files: []string{"/home/ada/.netrc"},
			Check: Command{Script: "true"}, Expires: time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC),
		},
		When: Command{Script: "! test -e paused"}, OKExitCodes: []int{0, 24},
		Breaker: Breaker{
			Failures: 3, Backoff: []time.Duration{time.Minute}, Probes: []time.Duration{2 * time.Hour}, KeepProbing: time.Hour,
		},
		IfInterrupted: Rerun, RetryOnFailure: 2, StaleAfter: 7 * 24 * time.Hour, Lock: "db", KeepChildren: true,
		Notify:            Notify{Channels: []string{}, Events: []string{"failed"}},
		RequireAcceptance: true, Pin: []string{dir + "/lib.sh"}, Workspace: Workspace{Mode: Current},
		Permissions: Permissions{WriteRoots: []string{}, Network: []string{"example.com"}},
	})
}

func TestShortForms(t *testing.T) {
	for text, holds := range map[string]func(*Job) bool{
		"deprecated: true":       func(j *Job) bool { return j.Deprecated == "deprecated" },
		"deprecated: no":         func(j *Job) bool { return j.Deprecated == "" },
		"catch_up: skip":         func(j *Job) bool { return j.CatchUp == 0 },
		"jitter: 0":              func(j *Job) bool { return j.Jitter == 0 },
		"ok_exit_codes: 010":     func(j *Job) bool { return j.OKExitCodes[0] == 10 },
		"proof: {file: a}":       func(j *Job) bool { return j.Phases[0].Proof[0].File == "a" },
		"env:\n  # A: b":         func(j *Job) bool { return j.Env == nil },
		"shell: bash -c":         func(j *Job) bool { return j.Shell == "bash" },
		"stdin: !!str 1":         func(j *Job) bool { return j.Stdin == "1" },
		"stdin: |\n  ---\n  ! a": func(j *Job) bool { return j.Stdin == "---\n! a\n" },
		"requires: {expires: 2030-01-31T12:00:00+02:00}": func(j *Job) bool {
			return j.Requires.Expires.Equal(time.Date(2030, 1, 31, 10, 0, 0, 0, time.UTC))
		},
	} {
		if job := validJob(t, files{"job.yaml": "run: true\n" + text + "\n"}); !holds(job) {
			t.Errorf("%s: got %+v", text, job)
		}
	}
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	job := validJob(t, files{"job.yaml": `
x-env: &env {A: first, B: first}
x-more: &more {B: second, C: second}
x-base: &base {run: base, timeout: 1m, lock: &word db}
run: own
<<: *base
env: {<<: [*env, *more], A: own, D: *word}
`})
	equal(t, job.Phases[0].Run.Script, "own")
	equal(t, job.Timeout, time.Minute)
	equal(t, job.Env, map[string]string{"A": "own", "B": "first", "C": "second", "D": "db"})
}

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// savedForms returns a text as various editors would save it.
func savedForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"plain":            text,
		"no final newline": strings.TrimSuffix(text, "\n"),
		"BOM":              "\ufeff" + text,
		"CRLF":             crlf,
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE":         encodeUTF16("\ufeff"+crlf, binary.LittleEndian),
		"UTF-16BE":         encodeUTF16("\ufeff"+text, binary.BigEndian),
		"UTF-16, no BOM":   encodeUTF16(text, binary.LittleEndian),
	}
}

func TestRecipeEncodings(t *testing.T) {
	for form, text := range savedForms("%YAML 1.2\n---\nrun: |\n  echo é\n  true\nlock: db\n...\n---\nname: b\nrun: x\n") {
		t.Run(form, func(t *testing.T) {
			job := validJob(t, files{"job.yaml": text})
			equal(t, job.Phases[0].Run.Script, "echo é\ntrue\n")
			equal(t, job.Line, 3)
		})
	}
}

func TestCommand(t *testing.T) {
	script, argv := Command{Script: "a | b"}, Command{Argv: []string{"printf", "it's", "", "a b", "-x=1"}}
	equal(t, script.Args(""), []string{"/bin/sh", "-c", "a | b"})
	equal(t, script.Args("/usr/bin/env bash -e"), []string{"/usr/bin/env", "bash", "-e", "-c", "a | b"})
	equal(t, script.Args("/my tools/sh -e"), []string{"/my tools/sh", "-e", "-c", "a | b"})
	equal(t, argv.Args("/bin/sh"), argv.Argv)
	equal(t, script.String(), "a | b")
	equal(t, argv.String(), `printf 'it'\''s' '' 'a b' -x=1`)
}
