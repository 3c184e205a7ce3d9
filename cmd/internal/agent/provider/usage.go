package provider

import (
	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func priceOf(r spec.Route) (spec.Price, bool) {
	if price, ok := r.Provider.Prices[r.Model]; ok {
		return price, true
	}
	price, ok := r.Provider.Prices["*"]
	return price, ok
}

// usageOf prices t, if the route has a price.
func usageOf(t stream.Tokens, r spec.Route) run.Usage {
	u := run.Usage{Tokens: new(t.Input + t.CacheWrite + t.Output), CachedTokens: new(t.CacheRead)}
	if p, ok := priceOf(r); ok {
		u.CostUSD = new((float64(t.Input)*p.Input + float64(t.Output)*p.Output +
			float64(t.CacheRead)*p.CacheRead + float64(t.CacheWrite)*p.CacheWrite) / 1e6)
	}
	return u
}

// since takes a session's earlier launches out of its running total.
func since(total, before run.Usage) run.Usage {
	return run.Usage{
		Tokens:       less(total.Tokens, before.Tokens),
		CachedTokens: less(total.CachedTokens, before.CachedTokens),
		CostUSD:      less(total.CostUSD, before.CostUSD),
	}
}

// less leaves alone a total that is too small to include before.
func less[N int64 | float64](total, before *N) *N {
	if total == nil || before == nil || *total < *before {
		return total
	}
	return new(*total - *before)
}

// A meter adds up responses, each of which may be reported several times.
type meter struct {
	responses map[string]stream.Tokens
	latest    string
	sum       stream.Tokens
}

// record takes a figure without an id for the latest response's.
func (m *meter) record(response string, t stream.Tokens) {
	if m.responses == nil {
		m.responses = map[string]stream.Tokens{}
	}
	if response != "" {
		m.latest = response
	}
	old := m.responses[m.latest]
	growth := stream.Tokens{
		Input: max(0, t.Input-old.Input), Output: max(0, t.Output-old.Output),
		CacheRead: max(0, t.CacheRead-old.CacheRead), CacheWrite: max(0, t.CacheWrite-old.CacheWrite),
	}
	m.responses[m.latest], m.sum = old.Plus(growth), m.sum.Plus(growth)
}
