package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestEveryKeyOfSettings(t *testing.T) {
	set := files{"s.yaml": `
kind: Settings
max_parallel: 2
timezone: UTC
retention: 7
env_file: env
heartbeat: https://example.com/ping
memory: {catalog: causes.md, crystalium: {url_env: MEMORY_URL}}
update: {feed: "http://[::1]:8000/releases", public_key: RWQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA, channel: beta, check_daily: yes}
channels:
  chat: {url: "ntfy://example.com/topic"}
  phone: {url_env: NTFY_URL}
  log: {command: [logger]}
  hook: {webhook: {url_env: HOOK, secret_env: KEY, allow_private: yes}}
`}.load(t)
	equal(t, report(set), "")
	equal(t, set.Settings, Settings{
		File: set.Dir + "/s.yaml", MaxParallel: 2, Timezone: "UTC", Retention: Retention{Runs: 7}, EnvFile: set.Dir + "/env",
		Heartbeat: Address{URL: "https://example.com/ping"},
		Memory:    Memory{set.Dir + "/causes.md", Crystalium{Address: Address{URLEnv: "MEMORY_URL"}, Timeout: 30 * time.Second}},
		Update:    Update{Feed: "http://[::1]:8000/releases", PublicKey: "RWQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", Beta: true, CheckDaily: true},
		Channels: map[string]Channel{
			"chat":  {Address: Address{URL: "ntfy://example.com/topic"}},
			"phone": {Address: Address{URLEnv: "NTFY_URL"}},
			"log":   {Command: Command{Argv: []string{"logger"}}},
			"hook":  {Webhook: &SignedWebhook{Address: Address{URLEnv: "HOOK"}, SecretEnv: "KEY", AllowPrivate: true}},
		},
	})
	roundTrip(t, &set.Settings)
}

func TestDefaults(t *testing.T) {
	job := validJob(t, files{
		"shared/s.yaml": `
kind: Settings
timezone: Asia/Tokyo
defaults:
  timeout: 1h
  lock: theirs
  env_file: env
  env: {A: 0755, B: theirs, C: ~}
  breaker: {failures: 2, keep_probing: 2h}
  requires: {commands: git}
  workspace: isolated
  budget: absent
`,
		"job.yaml": "run: x\nschedule: '@daily'\nlock: own\nenv: {B: own}\nbreaker: {failures: 3}\nrequires: {env: A}",
	})
	equal(t, job.Schedule.Zone().String(), "Asia/Tokyo")
	equal(t, job.Timeout, time.Hour)
	equal(t, job.Lock, "own")
	equal(t, job.EnvFile, filepath.Join(job.Dir, "shared/env"))
	equal(t, job.Env, map[string]string{"A": "0755", "B": "own", "C": "~"})
	equal(t, job.Breaker.Failures, 3)
	equal(t, job.Breaker.KeepProbing, 2*time.Hour)
	equal(t, job.Requires, Requires{Env: []string{"A"}})
	equal(t, job.Workspace, Workspace{Mode: Current})
	equal(t, job.Budget, (*Budget)(nil))
}

func TestConflictingDefaultsGiveWay(t *testing.T) {
	for _, c := range []struct {
		defaults, job string
		retries       int
		interruption  Interruption
	}{
		{"retry_on_failure: 2", "run: x", 2, Skip},
		{"retry_on_failure: 2", "run: x\nif_interrupted: hold", 0, Hold},
		{"retry_on_failure: 2, require_acceptance: no", automation, 0, Ask},
		{"retry_on_failure: 2, if_interrupted: rerun", "kind: Automation\nphases: [{run: x, if_interrupted: ask}]", 0, Rerun},
		{"if_interrupted: ask", "run: x\nretry_on_failure: 1", 1, Skip},
	} {
		job := validJob(t, files{"s.yaml": "kind: Settings\ndefaults: {" + c.defaults + "}", "job.yaml": c.job})
		equal(t, job.RetryOnFailure, c.retries)
		equal(t, job.IfInterrupted, c.interruption)
		equal(t, job.RequireAcceptance, job.Kind == "Automation")
	}
}

func TestInvalidSettingsFallBack(t *testing.T) {
	const good = "kind: Settings\nchannels: {log: {command: cat}}\ndefaults: {timeout: 1m}\n"
	for name, c := range map[string]struct{ text, roster string }{
		"typo":         {good + "max_par: 2", "job"},
		"syntax":       {good + "timezone: [", "job"},
		"bad default":  {"kind: Settings\ndefaults: {timeout: soon}", "job"},
		"kind typo":    {"kind: Setings", "job"},
		"kind lost":    {"channels: {}", "job"},
		"twice":        {good + "---\n" + good, "job"},
		"garbage":      {"\x00\x00\x00\x00", "job"},
		"too large":    {strings.Repeat("#", 1<<20+1), "job"},
		"marker lost":  {"kind: Skill\nrun: x\n" + good, "job s!"},
		"not an entry": {"- kind: Settings", "job"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := files{"s.yaml": good, "job.yaml": "run: x\nnotify: {channels: log}"}.write(t)
			last := loadDir(t, dir, nil).Settings
			must(t, os.WriteFile(last.File, []byte(c.text), 0o600))

			set := loadDir(t, dir, &last)
			equal(t, set.Settings, last)
			equal(t, roster(set), c.roster)
			equal(t, set.Job("job").Timeout, time.Minute)
			equal(t, set.Problems[0].File, last.File)
			equal(t, set.Sources[2].Shared, true)
			equal(t, loadDir(t, dir, nil).Settings.File, "")
		})
	}
}

func TestDeletedSettingsDoNotFallBack(t *testing.T) {
	dir := files{"s.yaml": "# none for now\n"}.write(t)
	for _, file := range []string{"s.yaml", "deleted.yaml"} {
		equal(t, loadDir(t, dir, &Settings{File: filepath.Join(dir, file), MaxParallel: 1}).Settings.MaxParallel, 16)
	}
}
