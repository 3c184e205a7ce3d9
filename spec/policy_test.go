package spec

import (
	"path/filepath"
	"testing"
	"time"
)

const agentJob = "{kind: Automation, prompt: x, models: claude/x}"

func TestPolicy(t *testing.T) {
	j := validJob(t, files{"job.yaml": agentJob, "gate.yaml": `
kind: policy
default: Escalate
allow: [Read, "Bash(go:*)"]
ask: Bash(git push *)
deny:
blocklist: {add: ["Bash(terraform destroy:*)"], remove: force-push}
verifier: {models: [claude/haiku]}
telemetry: {url_env: WHERE}
`})
	haiku := []Route{{newProvider("claude", ClaudeCLI), "haiku"}}
	equal(t, j.Agent.Policy, Policy{
		File: filepath.Join(j.Dir, "gate.yaml"), Escalate: true,
		Allow: []string{"Read", "Bash(go:*)"}, Ask: []string{"Bash(git push *)"},
		Block: []string{"Bash(terraform destroy:*)"}, Unblock: []string{"force-push"},
		Verifier: Verifier{Routes: haiku, Timeout: 30 * time.Second}, Rescue: haiku, Telemetry: Address{URLEnv: "WHERE"},
	})
	for rescue, want := range map[string]int{"[]": 0, "[codex/a, codex/b]": 2} {
		set := files{"p.yaml": "{kind: Policy, verifier: {models: claude/haiku}, rescue: {models: " + rescue + "}}"}.load(t)
		equal(t, report(set), "")
		equal(t, len(set.Policy.Rescue), want)
	}
	equal(t, files{"p.yaml": "{kind: Policy, ask: '*'}"}.load(t).Policy.Ask, []string{"*"})
	equal(t, files{"job.yaml": agentJob}.load(t).Policy, Policy{})
}

func TestInvalidPolicyStopsEveryAgent(t *testing.T) {
	for text, want := range map[string]string{
		"kind: Policy\ndefault: never":                         "gate.yaml:2: default",
		"kind: Policy\nallow: ['Bash(ls']":                     "gate.yaml:2: allow",
		"kind: Policy\nblocklist: {remove: [force-psh]}":       `did you mean "force-push"?`,
		"kind: Policy\ndeny: ['bash(ls)']":                     `did you mean "Bash"?`,
		"kind: Policy\nallow: ['*']":                           "can name every tool",
		"kind: Policy\nverifier: {}":                           "verifier needs one of models, command",
		"kind: Policy\nverifier: {models: a/b, command: c}":    "cannot be used together",
		"kind: Policy\nverifier: {command: c, timeout: 301s}":  "timeout is above 5m",
		"kind: Policy\nverifier: {models: nobody/m}":           `no Provider named "nobody"`,
		"kind: Policy\nrescue: {models: haiku}":                "is not a route",
		"kind: Policy\ntelemetry: ftp://example.com":           "is not an http or https URL",
		"kind: Policy\n---\nkind: Policy":                      "the Policy is defined twice",
		"kind: Polcy\ndeny: [Bash]":                            `did you mean "Policy"?`,
		"deny: [Bash]":                                         "the keys of `kind: Policy`",
		"kind: Policy\ndeny: [Bash\n":                          "gate.yaml:",
		"kind: Settings\nkind: Policy\ndeny: [Bash]":           "gate.yaml:2",
		"kind: Budget\nkind: Policy\ndefault: escalate":        "gate.yaml:2",
		"kind: Gatekeeper\nblocklist: {add: ['Bash(make:*)']}": "unknown kind",
	} {
		f := files{"gate.yaml": text, "job.yaml": agentJob, "plain.yaml": "run: x"}
		set := f.load(t)
		mentions(t, report(set), want, "job.yaml:1: the Policy is invalid")
		if len(set.Policy.Problems) == 0 || len(set.Job("plain").Problems) > 0 || !set.Sources[1].Shared {
			t.Errorf("%q: the Policy is %+v, and the problems are:\n%s", text, set.Policy, report(set))
		}
	}
}

func TestUnreadableFileIsThePolicyByItsPlaceOrName(t *testing.T) {
	const garbage = "\x00\x01{{"
	for _, c := range []struct {
		files
		last, want string
	}{
		{files{"policy.yaml": garbage}, "", "job! policy!"},
		{files{"other.yaml": garbage}, "", "job other!"},
		{files{"other.yaml": garbage}, "other.yaml", "job! other!"},
		{files{"other.yaml": garbage}, "deleted.yaml", "job other!"},
		{files{"policy.yaml": garbage, "moved.yaml": "kind: Policy"}, "policy.yaml", "job policy!"},
	} {
		c.files["job.yaml"] = agentJob
		set := c.load(t)
		if c.last != "" {
			set.Settings.PolicyFile = filepath.Join(set.Dir, c.last)
		}
		for range 2 { // it is still known at the next load
			set, _ = Load(set.Dir, &set.Settings)
			equal(t, roster(set), c.want)
		}
	}
}
