package spec

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/spec/internal/document"
)

// A draft is a Job under construction, with the keys that settle into other fields.
type draft struct {
	Job
	zone  string
	proof []Proof
	agent Agent

	labels    map[string][]string
	fleetZone bool // it is in a fleet whose hosts may be in any zone, since the Settings name one
}

// newDraft returns a job with the defaults of its kind.
func newDraft(r *recipe, s Settings) *draft {
	j := &draft{zone: s.Timezone, Job: Job{
		Name: r.name, Kind: r.kind, File: r.file, Line: r.root.Line, Pack: r.pack,
		Enabled:     true,
		CatchUp:     Forever,
		Shell:       defaultShell,
		Dir:         filepath.Dir(r.file),
		Timeout:     24 * time.Hour,
		OKExitCodes: []int{0},
		Breaker: Breaker{
			Failures: 10,
			Backoff:  []time.Duration{30 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute},
			Probes:   []time.Duration{time.Hour, 6 * time.Hour, 24 * time.Hour},
		},
		IfInterrupted: Skip,
	}}
	j.agent = Agent{Strict: s.StrictRouting, StallAfter: 10 * time.Minute}
	if s.Fleet != nil {
		j.labels, j.fleetZone = s.Fleet.Labels, s.Timezone != ""
	}
	if r.kind == kindAutomation {
		budget := decodeBudget(nil).Budget
		j.Budget, j.Timeout, j.IfInterrupted, j.RequireAcceptance = &budget, defaultWall, Ask, true
	}
	return j
}

// apply sets one of the keys that both a job and the Settings' defaults may have.
func (d decoder) apply(j *draft, n *node) {
	switch n.Key {
	case "enabled":
		j.Enabled = n.True() || n.Faulty
	case "deprecated":
		j.Deprecated = deprecation(n)
	case "timezone":
		j.zone = d.zone(n)
	case "jitter":
		j.Jitter = d.delay(n)
	case "catch_up":
		j.CatchUp = d.catchUp(n)
	case "shell":
		j.Shell = d.shell(n)
	case "dir":
		j.Dir = d.path(n)
	case "stdin":
		j.Stdin = n.Text()
	case "env":
		j.Env = withEnv(j.Env, n)
	case "env_file":
		j.EnvFile = d.path(n)
	case "secrets":
		j.Secrets = some(n, d.text)
	case "requires":
		j.Requires = d.requires(n)
	case "when":
		j.When = d.command(n)
	case "timeout":
		j.Timeout = d.timeout(n)
	case "ok_exit_codes":
		j.OKExitCodes = each(n, func(code *node) int { return number(code, 0) })
	case "proof":
		j.proof = some(n, d.proof)
	case "breaker":
		d.breaker(&j.Breaker, n)
	case "if_interrupted":
		j.IfInterrupted = Interruption(n.Text())
	case "retry_on_failure":
		j.RetryOnFailure = number(n, 0)
	case "stale_after":
		j.StaleAfter = d.duration(n)
	case "hosts":
		d.hosts(j, n)
	case "lock":
		j.Lock = n.Text()
	case "keep_children":
		j.KeepChildren = n.True()
	case "notify":
		j.Notify = Notify{Channels: each(n.Get("channels"), d.text), Events: each(n.Get("events"), d.text)}
	case "require_acceptance":
		j.RequireAcceptance = n.True() || j.Kind == kindAutomation
	case "pin":
		j.Pin = some(n, d.path)
	case "permissions":
		d.permissions(&j.Permissions, n)
	case "workspace":
		if j.Kind == kindAutomation {
			j.Workspace = d.workspace(n)
		}
	default:
		d.applyAgent(j, n)
	}
}

func deprecation(n *node) string {
	if n.True() {
		return "deprecated"
	}
	if _, isBool := n.Bool(); isBool || n.Faulty {
		return ""
	}
	return strings.TrimSpace(n.Text())
}

func (d decoder) catchUp(n *node) time.Duration {
	switch word := strings.ToLower(n.Text()); {
	case word == "once":
		return Forever
	case word == "skip":
		return 0
	case !strings.ContainsAny(word, "0123456789"):
		d.fail(n, " cannot be "+document.Quote(n.Text()), "use once, skip, or a window such as 2h")
	}
	return d.delay(n)
}

func (d decoder) shell(n *node) string {
	program, options := cutShell(strings.TrimSpace(d.text(n)))
	if strings.Contains(program, "/") {
		program = absolute(filepath.Dir(d.file), d.expand(n, program))
	}
	return program + strings.TrimSuffix(options, " -c")
}

func (d decoder) timeout(n *node) time.Duration {
	if strings.EqualFold(n.Text(), "none") {
		return 0
	}
	return d.duration(n)
}

// withEnv adds variables to env, which may be nil.
func withEnv(env map[string]string, n *node) map[string]string {
	for _, variable := range n.Entries() {
		if env == nil {
			env = make(map[string]string)
		}
		env[variable.Key] = variable.Text()
	}
	return env
}

// permissions merges key by key, so that naming one limit does not lift the others.
func (d decoder) permissions(p *Permissions, n *node) {
	if roots := n.Get("write_roots"); roots != nil {
		p.WriteRoots = each(roots, d.path)
	}
	if tools := n.Get("tools"); tools != nil {
		p.Tools = each(tools, d.grantedTool)
	}
	if network := n.Get("network"); network != nil {
		p.Network = some(network, d.text)
	}
}

func (d decoder) requires(n *node) Requires {
	return Requires{
		Commands: some(n.Get("commands"), d.program),
		Env:      some(n.Get("env"), d.text),
		Files:    some(n.Get("files"), d.path),
		Check:    d.command(n.Get("check")),
		Expires:  d.date(n.Get("expires")),
	}
}

func (d decoder) date(n *node) time.Time {
	if n == nil {
		return time.Time{}
	}
	for _, layout := range []string{time.DateOnly, "2006/01/02", time.RFC3339, "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, n.Text()); err == nil && t.Year() > 1 && t.UTC().Year() <= 9999 {
			return t.UTC()
		}
	}
	d.fail(n, ": "+document.Quote(n.Text())+" is not a date", "write year-month-day, as in 2030-01-31 or 2030-01-31T12:00:00Z")
	return time.Time{}
}

func (d decoder) breaker(b *Breaker, n *node) {
	b.Failures = number(n.Get("failures"), b.Failures)
	if backoff := n.Get("backoff"); backoff != nil {
		b.Backoff = each(backoff, d.delay)
	}
	if probes := n.Get("probes"); probes != nil {
		b.Probes = each(probes, d.duration)
	}
	keep := n.Get("keep_probing")
	switch on, isBool := keep.Bool(); {
	case on:
		b.KeepProbing = time.Hour
	case isBool:
		b.KeepProbing = 0
	case keep != nil:
		b.KeepProbing = d.duration(keep)
	}
}
