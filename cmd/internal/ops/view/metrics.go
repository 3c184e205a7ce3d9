package view

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// MetricsPrefix is how the text of Metrics always starts.
const MetricsPrefix = "# HELP walle_"

// Metrics is the other views as numbers. Names, types and labels are kept for good,
// and what is unknown has no sample.
type Metrics struct {
	Metrics []*Metric `json:"metrics"`
}

// A Metric is one family of samples.
type Metric struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"` // gauge or counter
	Help    string   `json:"help"`
	Samples []Sample `json:"samples"`
}

// A Sample is one series' value.
type Sample struct {
	Labels Labels  `json:"labels"`
	Value  float64 `json:"value"`
}

// A Label tells a Sample from the others of its Metric.
type Label struct{ Name, Value string }

// Labels keep their order in text, and are an object in JSON.
type Labels []Label

// MarshalJSON implements json.Marshaler.
func (ls Labels) MarshalJSON() ([]byte, error) {
	byName := map[string]string{}
	for _, l := range ls {
		byName[l.Name] = l.Value
	}
	return json.Marshal(byName)
}

// MetricsOf returns a site's metrics.
func MetricsOf(s *site.Site) Metrics {
	var v Metrics
	s, _ = s.Preloaded(ledger.Items) // what cannot be read has no sample
	tick, _ := LastTick(s)
	v.gauge("last_tick_timestamp_seconds", "When a tick last came.").at(tick)
	v.gauge("recipe_problems", "Problems that walle validate would report.").set(float64(len(s.Set.Problems)))
	v.jobs(s)
	v.queues(s)
	v.circuits(s)
	v.pools(s)
	v.hosts(FleetOf(s))
	return v
}

func (v *Metrics) hosts(fleet *Fleet) {
	var (
		info    = v.gauge("host_info", "1 for each host of the fleet, with its walle version and recipe revision.")
		tick    = v.gauge("host_last_tick_timestamp_seconds", "When a host last ticked.")
		ticking = v.gauge("host_ticking", "1 while a host's ticks come.")
		behind  = v.gauge("host_behind", "1 while another host has later recipes.")
		ahead   = v.gauge("host_clock_ahead_seconds", "How far at least a host's clock is ahead of this one's, where it is known to differ.")
		kept    = v.gauge("unpublished_results", "Results that this host keeps until etcd takes them.")
	)
	if fleet == nil {
		return
	}
	for _, h := range fleet.Hosts {
		host := Label{"host", h.Name}
		info.set(1, host, Label{"version", h.Walle}, Label{"revision", Or(h.Revision)})
		tick.at(h.LastTickAt.Time, host)
		ticking.flag(h.Ticking, host)
		if behind.flag(h.Behind, host); h.AheadS != nil {
			ahead.set(float64(*h.AheadS), host)
		}
	}
	kept.set(float64(len(fleet.Unpublished)))
}

// jobs labels each by "name", since Prometheus keeps "job" for the target.
func (v *Metrics) jobs(s *site.Site) {
	var (
		state    = v.gauge("job_state", "1 for the state that a job is in, and 0 for the others.")
		running  = v.gauge("job_running", "1 while a job has a live run.")
		runs     = v.family("job_runs_total", "counter", "Runs that succeeded or failed.")
		failures = v.gauge("job_consecutive_failures", "Failures in a row.")
		success  = v.gauge("job_last_success_timestamp_seconds", "When a job last succeeded.")
		duration = v.gauge("job_last_run_duration_seconds", "How long a job's last finished run took.")
		next     = v.gauge("job_next_run_timestamp_seconds", "When a job runs next.")
	)
	for _, j := range s.Set.Jobs {
		if job.OneOff(j) { // each would start new series
			continue
		}
		status, name := JobOf(s, j), Label{"name", j.Name}
		for _, each := range statesByUrgency() {
			state.flag(each == status.State, name, Label{"state", string(each)})
		}
		r, _, err := s.Peek(ledger.About(j))
		if err != nil || r.Damage != nil {
			continue
		}
		running.flag(status.Running != nil, name)
		runs.set(float64(status.Lifetime.OK), name, Label{"result", "ok"})
		runs.set(float64(status.Lifetime.Failed), name, Label{"result", "failed"})
		failures.set(float64(status.ConsecutiveFailures), name)
		success.at(status.LastSuccessAt.Time, name)
		next.at(status.NextRunAt.Time, name)
		if took, known := r.Last().Duration(); known && len(r.Recent) > 0 {
			duration.set(took.Seconds(), name)
		}
	}
}

func (v *Metrics) queues(s *site.Site) {
	items, err := s.Inbox()
	v.gauge("inbox_items", "Items that wait for a person.").count(len(items), err)
	pending, err := s.Outbox()
	v.gauge("outbox_alerts", "Alerts that wait to be delivered.").count(len(pending), err)
	dead, err := s.DeadLetters()
	v.gauge("dead_letters", "Alerts that walle has given up delivering.").count(len(dead), err)
}

func (v *Metrics) circuits(s *site.Site) {
	circuit := v.gauge("route_circuit_state", "1 for the state that a model route's circuit is in, and 0 for the others.")
	providers, trouble := ProvidersOf(s)
	for _, r := range providers.Routes {
		if trouble != nil {
			if _, err := route.Read(s.Ledger, r.Provider); err != nil {
				continue
			}
		}
		for _, state := range []string{"closed", "open", "half_open"} {
			circuit.flag(state == r.Circuit, Label{"route", r.Route}, Label{"state", state})
		}
	}
}

func (v *Metrics) pools(s *site.Site) {
	var (
		limit    = v.gauge("pool_cap_usd", "What the jobs of a Budget may spend in a day or a month.")
		spent    = v.gauge("pool_spent_usd", "What they have spent in the current one.")
		reserved = v.gauge("pool_reserved_usd", "What their live runs may yet spend.")
	)
	for _, p := range BudgetsOf(s).Pools {
		labels := []Label{{"budget", p.Budget}, {"period", "month"}}
		if len(p.Period) == len(time.DateOnly) {
			labels[1].Value = "day"
		}
		if limit.set(p.CapUSD, labels...); p.SpentUSD != nil {
			spent.set(*p.SpentUSD, labels...)
			reserved.set(*p.ReservedUSD, labels...)
		}
	}
}

func (v *Metrics) gauge(name, help string) *Metric { return v.family(name, "gauge", help) }

func (v *Metrics) family(name, kind, help string) *Metric {
	m := &Metric{"walle_" + name, kind, help, []Sample{}}
	v.Metrics = append(v.Metrics, m)
	return m
}

func (m *Metric) set(value float64, labels ...Label) {
	m.Samples = append(m.Samples, Sample{labels, value})
}

func (m *Metric) flag(on bool, labels ...Label) {
	if on {
		m.set(1, labels...)
	} else {
		m.set(0, labels...)
	}
}

func (m *Metric) at(t time.Time, labels ...Label) {
	if !t.IsZero() {
		m.set(float64(t.Unix()), labels...)
	}
}

func (m *Metric) count(n int, err error) {
	if err == nil {
		m.set(float64(n))
	}
}

// Text returns the metrics in version 0.0.4 of Prometheus's text format.
func (v Metrics) Text() (text []byte) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, m := range v.Metrics {
		text = fmt.Appendf(text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", m.Name, m.Help, m.Type)
		for _, sample := range m.Samples {
			var pairs []string
			for _, l := range sample.Labels {
				pairs = append(pairs, l.Name+`="`+escape(l.Value)+`"`)
			}
			if text = append(text, m.Name...); len(pairs) > 0 {
				text = fmt.Appendf(text, "{%s}", strings.Join(pairs, ","))
			}
			text = fmt.Appendf(text, " %s\n", strconv.FormatFloat(sample.Value, 'f', -1, 64))
		}
	}
	return text
}
