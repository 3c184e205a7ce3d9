package authority

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/place"
	"github.com/walle/walle/spec"
)

// A File is the content of a script or a pinned file.
type File struct {
	Path   string
	Digest string // empty if it cannot be read
}

// Terms lists everything about a job that decides what it does and when. Only
// its description, its place in the recipes and its being switched off are left
// out. Values are digested as shown here, so the wording of each is a stored
// format: changing it would void every acceptance.
func Terms(j *spec.Job, files []File, mask func(string) string) []Term {
	terms := termsOf(j, files, place.Of(j))
	for i, placeless := range termsOf(place.Removed(j), files, place.Of(j)) { // so that a fleet's hosts agree
		if t := &terms[i]; t.Digest == "" {
			t.Shown, t.Digest = mask(t.Shown), sum(placeless.Shown)
		}
	}
	return terms
}

// termsOf leaves the values unmasked, and digests only the files.
func termsOf(j *spec.Job, files []File, origin place.Origin) []Term {
	var l list
	l.trigger(j)
	l.task(j)
	l.agent(j.Agent)
	l.section = "files"
	l.add(packTerm, j.Pack)
	for _, f := range files {
		l.file(f, origin)
	}
	l.section = "workspace"
	l.add("workspace", strings.Join(strings.Fields(fmt.Sprint(j.Workspace.Mode, " ", j.Workspace.Path, " ", j.Workspace.Ref)), " "))
	l.add("dir", j.Dir)
	l.budget(j)
	l.section = "notifications"
	l.add("notify.channels", orDefault(j.Notify.Channels, "all"))
	l.add("notify.events", orDefault(j.Notify.Events, "default"))
	l.add("stale_after", duration(j.StaleAfter))
	l.section = "permissions"
	l.add("write_roots", orDefault(j.Permissions.WriteRoots, "anywhere"))
	l.add("tools", orDefault(j.Permissions.Tools, ""))
	l.add("network", items(j.Permissions.Network))
	return l.terms
}

const packTerm = "pack"

// OfPack reports whether what was accepted is a pack's job.
func (a Acceptance) OfPack() bool { return find(a.Terms, packTerm).Name != "" }

type list struct {
	terms   []Term
	section string
}

func (l *list) add(name, value string) {
	if value != "" {
		l.terms = append(l.terms, Term{Section: l.section, Name: name, Shown: value})
	}
}

func (l *list) limit(name, shown string, value float64) {
	l.add(name, shown)
	l.terms[len(l.terms)-1].Limit = &value
}

// optionalLimit adds a ceiling for which zero means none.
func (l *list) optionalLimit(name, shown string, value float64) {
	if value == 0 {
		shown, value = "none", math.MaxFloat64
	}
	l.limit(name, shown, value)
}

func (l *list) file(f File, origin place.Origin) {
	shown := "missing"
	if f.Digest != "" {
		shown = "sha256 " + f.Digest[:12]
	}
	l.terms = append(l.terms, Term{Section: l.section, Name: origin.Short(f.Path), Shown: shown, Digest: sum(f.Digest)})
}

// HookSecret names the term that lets a job take events over HTTP.
const HookSecret = "webhook.secret_env"

func (l *list) trigger(j *spec.Job) {
	l.section = "trigger"
	if !j.Schedule.IsZero() {
		l.add("schedule", j.Schedule.String())
		l.add("timezone", j.Schedule.Zone().String())
		l.add("jitter", duration(j.Jitter))
		l.add("catch_up", catchUp(j.CatchUp))
	}
	l.add("after", j.After)
	l.add("hosts", items(j.Hosts))
	l.flag("on each host", j.EachHost, "true")
	switch t := j.Trigger; {
	case t != nil && t.File != nil:
		l.add("trigger", "file "+watch(*t.File))
	case t != nil && t.Page != nil:
		l.add("trigger", "page "+watch(*t.Page)+", every "+duration(t.Page.Every))
	case t != nil:
		l.add("trigger", "webhook")
		l.add(HookSecret, t.Webhook.SecretEnv)
	case j.Schedule.IsZero() && j.After == "":
		l.add("trigger", "only by command")
	}
	l.add("when", command(j.When))
	l.add("requires.commands", items(j.Requires.Commands))
	l.add("requires.env", items(j.Requires.Env))
	l.add("requires.files", items(j.Requires.Files))
	l.add("requires.check", command(j.Requires.Check))
	if !j.Requires.Expires.IsZero() {
		l.add("requires.expires", j.Requires.Expires.UTC().Format(time.RFC3339))
	}
}

func (l *list) task(j *spec.Job) {
	l.section = "task"
	for i, p := range j.Phases {
		prefix := ""
		if len(j.Phases) > 1 {
			prefix = fmt.Sprintf("phase %d ", i+1)
		}
		l.add(prefix+"name", p.Name)
		l.add(prefix+"only when", command(p.When))
		l.add(prefix+"run", command(p.Run))
		l.add(prefix+"prompt", p.Prompt)
		l.fix(prefix+"fix.", p.Fix)
		for k, evidence := range p.Proof {
			l.add(fmt.Sprintf("%sproof %d", prefix, k+1), Proof(evidence))
		}
		l.add(prefix+"if_interrupted", string(p.IfInterrupted))
	}
	l.add("shell", j.Shell)
	l.add("stdin", j.Stdin)
	for _, name := range slices.Sorted(maps.Keys(j.Env)) {
		l.add("env."+name, strconv.Quote(j.Env[name]))
	}
	l.add("env_file", j.EnvFile)
	l.add("secrets", items(j.Secrets))
	l.add("ok_exit_codes", fmt.Sprint(j.OKExitCodes))
	l.add("lock", j.Lock)
	l.flag("keep_children", j.KeepChildren, "true")
}

func (l *list) budget(j *spec.Job) {
	l.section = "budget"
	l.optionalLimit("max_wall_s", fmt.Sprint(j.Timeout.Seconds()), j.Timeout.Seconds())
	if b := j.Budget; b != nil {
		l.add("budget", b.Name)
		l.limit("max_model_tokens", fmt.Sprint(b.MaxModelTokens), float64(b.MaxModelTokens))
		l.limit("max_cost_usd", fmt.Sprint(b.MaxCostUSD), b.MaxCostUSD)
		l.limit("max_actions", fmt.Sprint(b.MaxActions), float64(b.MaxActions))
		l.limit("max_runs_per_day", fmt.Sprint(b.MaxRunsPerDay), float64(b.MaxRunsPerDay))
		l.limit("max_retries", fmt.Sprint(b.MaxRetries), float64(b.MaxRetries))
		l.optionalLimit("max_turns", fmt.Sprint(b.MaxTurns), float64(b.MaxTurns))
		if pool := b.Pool; !pool.IsZero() {
			l.optionalLimit("pool.max_cost_usd_per_day", fmt.Sprint(pool.MaxCostUSDPerDay), pool.MaxCostUSDPerDay)
			l.optionalLimit("pool.max_cost_usd_per_month", fmt.Sprint(pool.MaxCostUSDPerMonth), pool.MaxCostUSDPerMonth)
		}
	}
	l.limit("retry_on_failure", fmt.Sprint(j.RetryOnFailure), float64(j.RetryOnFailure))
	l.limit("breaker.failures", fmt.Sprint(j.Breaker.Failures), float64(j.Breaker.Failures))
	l.add("breaker.backoff", durations(j.Breaker.Backoff))
	l.add("breaker.probes", durations(j.Breaker.Probes))
	l.add("breaker.keep_probing", duration(j.Breaker.KeepProbing))
}
