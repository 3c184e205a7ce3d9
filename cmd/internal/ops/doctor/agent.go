package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/consult"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// inspectProviders looks at each provider in use, in the environment of the first
// job that uses it. Nothing is run for a job that nobody has accepted.
func (e *exam) inspectProviders(ctx context.Context, probe bool) Check {
	var seen, fine, broken, expired, expiring []string
	for _, p := range e.jobs {
		if p.Job == nil || p.Job.Agent == nil || len(p.Job.Problems) > 0 || p.Off {
			continue
		}
		env, _ := environ.Of(p.Job) // needs_setup reports a missing env_file
		for _, r := range route.Chain(p.Job.Agent) {
			name := r.Provider.Name
			if slices.Contains(seen, name) {
				continue
			}
			seen = append(seen, name)
			info := provider.Inspect(ctx, r.Provider, consult.ProviderEnv(env, r.Provider, e.Set), probe && p.Unaccepted == "")
			switch at := info.LoginExpires; {
			case info.Problem != "":
				broken = append(broken, name+": "+withoutPath(info.Problem))
			case !at.IsZero() && !at.After(e.now):
				expired = append(expired, name+" ("+words.Relative(at, e.now)+")")
			case !at.IsZero() && at.Sub(e.now) < expiryNotice:
				expiring = append(expiring, name+" ("+words.Relative(at, e.now)+")")
			case !at.IsZero():
				fine = append(fine, strings.TrimSpace(name+" "+info.Version)+" (login expires "+words.Relative(at, e.now)+")")
			default:
				fine = append(fine, strings.TrimSpace(name+" "+info.Version))
			}
		}
	}
	switch unread := environ.Load(e.Set.Settings.EnvFile).Err; {
	case unread != nil && len(seen) > 0:
		return found(NeedsYou, "put it right, or take `env_file` out of the Settings", "providers get nothing from the Settings' env_file: %v", unread)
	case len(broken) > 0:
		return found(NeedsYou, "put that right, or take the provider out of `models`", "%s", some(broken))
	case len(expired) > 0:
		return found(NeedsYou, "log in again with that CLI", "login expired: %s", some(expired))
	case len(expiring) > 0:
		return found(Warning, "log in again with that CLI", "login expires: %s", some(expiring))
	case len(fine) == 0:
		return ok("no job uses a model")
	}
	return ok(some(fine))
}

func (e *exam) verifier() Check {
	policy := e.Set.Policy
	if policy.Verifier.Command.IsZero() {
		return ok("the gate has no verifier command")
	}
	if problem := warden.New(e.Ledger, e.Set.Dir, policy, e.Set.Settings).VerifierProblem(); problem != "" {
		return found(NeedsYou, "put that right, or take `verifier` out of "+policy.File, "the calls that it would judge are escalated: %s", withoutPath(problem))
	}
	return ok("nothing is seen to keep its command from starting")
}

func withoutPath(problem string) string {
	return strings.ReplaceAll(problem, cmp.Or(os.Getenv("PATH"), "$PATH"), "$PATH")
}

func (e *exam) routes() Check {
	providers, err := view.ProvidersOf(e.Site)
	if err != nil {
		return found(Warning, "it is set aside when that provider is next used", "%v", err)
	}
	var open []string
	for _, r := range providers.Routes {
		if r.Class != nil {
			open = append(open, r.Route+" ("+string(*r.Class)+")")
		}
	}
	if len(open) == 0 {
		return ok("no route's circuit is open")
	}
	return found(Warning, "walle agent providers", "open, and still being probed: %s", some(open))
}
