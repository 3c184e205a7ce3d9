package web

import (
	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func gateRoutes() []route {
	return []route{
		{"GET /api/gate", loggedIn, shows(view.PolicyOf)},
		{"GET /api/gate/log", loggedIn, api(gateLog)},
		{"GET /api/gate/rules", loggedIn, showsReadable(view.LearnedOf)},
		{"POST /api/gate/rules/{id}/remove", loggedIn, api(removeLearned)},
		{"GET /api/gate/rescues", loggedIn, showsReadable(view.RescuesOf)},
		{"GET /api/approval-ai-refinement/warnings", loggedIn, showsReadable(view.GateWarningsOf)},
		{"POST /api/approval-ai-refinement/warnings/{id}/dismiss", loggedIn, api(dismissWarning)},
	}
}

func gateLog(c *call) (view.GateLog, error) {
	limit, err := c.limit()
	if err != nil {
		return view.GateLog{}, err
	}
	q := c.URL.Query()
	return view.GateLogOf(c.site, view.GateFilter{JobOrRun: q.Get("job"), Source: q.Get("source"), Decision: gate.Verdict(q.Get("decision")), Limit: limit})
}

func removeLearned(c *call) (view.Learned, error) {
	if err := action.RemoveLearned(c.site, c.PathValue("id")); err != nil {
		return view.Learned{}, err
	}
	return readable(c, view.LearnedOf), nil
}

func dismissWarning(c *call) (view.GateWarnings, error) {
	if err := action.DismissWarnings(c.site, c.PathValue("id")); err != nil {
		return view.GateWarnings{}, err
	}
	return readable(c, view.GateWarningsOf), nil
}
