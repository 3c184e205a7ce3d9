package authority

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/walle/walle/spec"
)

func (l *list) agent(a *spec.Agent) {
	if a == nil {
		return
	}
	l.section = "models"
	var routes []string
	providers := map[string]spec.Provider{}
	for _, r := range a.Routes {
		routes, providers[r.Provider.Name] = append(routes, r.String()), r.Provider
	}
	l.add("models", items(routes))
	l.flag("routing", a.Strict, "strict")
	l.flag("execution", a.Plan, "plan")
	l.flag("context", a.Continued, "continued")
	l.limit("stall_after", duration(a.StallAfter), a.StallAfter.Seconds())
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		l.provider("provider "+name+" ", providers[name])
	}
}

func (l *list) provider(prefix string, p spec.Provider) {
	l.add(prefix+"type", string(p.Type))
	l.add(prefix+"command", command(p.Command))
	l.add(prefix+"folder", p.Dir)
	l.add(prefix+"base_url", p.BaseURL)
	l.add(prefix+"api_key_env", p.APIKeyEnv)
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		l.add(prefix+"env."+name, strconv.Quote(p.Env[name]))
	}
	for _, model := range slices.Sorted(maps.Keys(p.Prices)) {
		price := p.Prices[model]
		l.add(prefix+"prices."+model, fmt.Sprintf("input %g, output %g, cache_read %g, cache_write %g", price.Input, price.Output, price.CacheRead, price.CacheWrite))
	}
	l.flag(prefix+"repair_skills", p.Health.RepairSkills, "true")
	l.flag(prefix+"strip_openai_env", p.Health.StripOpenAIEnv, "true")
	l.flag(prefix+"mcp_cooldown", p.Health.MCPCooldown, "true")
	l.flag(prefix+"check_resume", p.Health.CheckResume, "true")
	l.flag(prefix+"force_https", p.Health.ForceHTTPS, "true")
}

func (l *list) flag(name string, set bool, value string) {
	if set {
		l.add(name, value)
	}
}
