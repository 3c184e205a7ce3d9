package view

import (
	"errors"
	"maps"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/consult"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

// Providers is the health of every route that a job names or that has failed.
type Providers struct {
	Routes []Route `json:"routes"`
}

// A Route is one model's circuit. The model * stands for any of a provider's.
type Route struct {
	Route       string            `json:"route"`
	Provider    string            `json:"provider"`
	Model       string            `json:"model"`
	Type        spec.ProviderType `json:"type"`
	Circuit     string            `json:"circuit"` // closed, open, or half_open when a probe is due
	Class       *run.Class        `json:"class"`
	LastError   *string           `json:"last_error"`
	Failures    int               `json:"consecutive_failures"`
	OpenedAt    Time              `json:"opened_at"`
	NextProbeAt Time              `json:"next_probe_at"`
}

// ProvidersOf returns the routes of every valid provider.
func ProvidersOf(s *site.Site) (v Providers, err error) {
	named := map[string][]string{}
	for _, r := range RoutesInUse(s) {
		named[r.Provider.Name] = append(named[r.Provider.Name], r.Model)
	}
	for _, p := range s.Set.Providers {
		circuits, readErr := route.Read(s.Ledger, p.Name)
		err = errors.Join(err, readErr)
		models := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(named[p.Name], maps.Keys(circuits.Models)))))
		if len(models) == 0 {
			models = []string{route.AllModels}
		}
		for _, model := range models {
			r := Route{Route: p.Name + "/" + model, Provider: p.Name, Model: model, Type: p.Type, Circuit: "closed"}
			if _, c, open := circuits.Of(model); open {
				if r.Circuit = "open"; c.Breaker.Ready(s.Clock.Now()) {
					r.Circuit = "half_open"
				}
				r.Class, r.LastError, r.Failures = &c.Class, &c.Error, c.Breaker.Failures
				r.OpenedAt, r.NextProbeAt = Time{c.Breaker.OpenedAt}, Time{c.Breaker.Until}
			}
			v.Routes = append(v.Routes, r)
		}
	}
	v.Routes = List(v.Routes)
	return v, err
}

// RoutesInUse returns the routes of the jobs that are switched on, with repeats.
func RoutesInUse(s *site.Site) (routes []spec.Route) {
	for _, j := range s.Set.Jobs {
		if j.Agent != nil && len(j.Problems) == 0 && j.Enabled && j.Deprecated == "" {
			routes = append(routes, route.Chain(j.Agent)...)
		}
	}
	return routes
}

// Unpriced returns the routes of a job whose cost will not be known.
func Unpriced(j *spec.Job) (routes []string) {
	if j.Agent == nil {
		return nil
	}
	for _, r := range route.Chain(j.Agent) {
		if !provider.ReportsCost(r) {
			routes = append(routes, r.String())
		}
	}
	return routes
}

// An Attempt is one launch of a model.
type Attempt struct {
	Phase   int        `json:"phase"` // from 1
	Route   string     `json:"route"`
	Class   *run.Class `json:"class"` // null unless it failed
	Error   *string    `json:"error"`
	Session *string    `json:"session"`
	Usage   Usage      `json:"usage"`
	Notes   []string   `json:"notes"`
}

func attemptsOf(a *run.Agent) []Attempt {
	all := []Attempt{}
	for _, at := range Or(a).Attempts {
		all = append(all, Attempt{at.Phase + 1, at.Route, Maybe(at.Class), Maybe(at.Error), Maybe(at.Session), Usage(run.Total([]run.Attempt{at})), List(at.Notes)})
	}
	return all
}

// An Answer is what came of a question.
type Answer struct {
	Answer      *string   `json:"answer"`
	Model       *string   `json:"model"`
	ModelsTried []string  `json:"models_tried"`
	Attempts    []Attempt `json:"attempts"`
	Usage       Usage     `json:"usage"`
}

// AnswerOf returns the view of an answer.
func AnswerOf(a consult.Answer) Answer {
	return Answer{Maybe(a.Answer), Maybe(a.Route), a.Tried(), attemptsOf(&a.Agent), Usage(a.Usage())}
}

// Signalled says what a live run was sent.
type Signalled struct {
	Run  string    `json:"run"`
	Sent live.Kind `json:"sent"`
}
