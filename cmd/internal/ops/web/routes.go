package web

import (
	"net/http"
	"slices"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state/live"
)

// An access says who may use a route.
type access int

const (
	loggedIn access = iota // a session or a token
	open                   // anyone, since it holds no data or checks for itself
	signed                 // anyone, from anywhere; the handler checks a signature
)

type handler func(*Server, http.ResponseWriter, *http.Request)

type route struct {
	pattern string // as http.ServeMux takes it
	access  access
	serve   handler
}

func routes() []route {
	return slices.Concat(frameRoutes(), jobRoutes(), memoryRoutes(), gateRoutes(), updateRoutes(), studioRoutes())
}

func frameRoutes() []route {
	return []route{
		{"/", open, (*Server).pageOrUnknown},
		{"/api/", loggedIn, (*Server).unknown},
		{"GET /assets/", open, (*Server).asset},
		{"GET /login", open, (*Server).login},
		{"POST /hooks/{name}", signed, (*Server).hook},
		{"/hooks/{name}", signed, (*Server).onlyPost},
		{"POST /api/logout", loggedIn, (*Server).logout},
		{"GET /api/version", loggedIn, (*Server).version},
		{"GET /api/socket", loggedIn, (*Server).socket},
	}
}

func jobRoutes() []route {
	return []route{
		{"GET /api/overview", loggedIn, api(overview)},
		{"GET /api/timeline", loggedIn, api(timeline)},
		{"GET /api/status", loggedIn, api(status)},
		{"GET /api/fleet", loggedIn, api(func(c *call) (view.FleetDetail, error) { return view.FleetDetailOf(c.site) })},
		{"GET /api/activity", loggedIn, api(latestOfJobs(view.ActivityOf))},
		{"GET /api/runs", loggedIn, api(latestOfJobs(view.RunsOf))},
		{"GET /api/inbox", loggedIn, showsReadable(view.InboxOf)},
		{"GET /api/recovery", loggedIn, showsReadable(view.RecoveryOf)},
		{"GET /api/budgets", loggedIn, shows(view.BudgetsOf)},
		{"GET /api/permissions", loggedIn, shows(view.PermissionsOf)},
		{"GET /metrics", loggedIn, onSite(metrics)},
		{"GET /api/providers", loggedIn, showsReadable(view.ProvidersOf)},

		{"GET /api/jobs", loggedIn, api(jobIndex)},
		{"GET /api/jobs/{name}", loggedIn, api(jobDetail)},
		{"GET /api/jobs/{name}/terms", loggedIn, api(terms)},
		{"POST /api/jobs/{name}/accept", loggedIn, api(accept)},
		{"POST /api/jobs/{name}/run", loggedIn, api(start(run.Manual))},
		{"POST /api/jobs/{name}/probe", loggedIn, api(start(run.Probe))},
		{"POST /api/jobs/{name}/recheck", loggedIn, api(recheck)},
		{"POST /api/jobs/{name}/enable", loggedIn, api(switchJob(true))},
		{"POST /api/jobs/{name}/disable", loggedIn, api(switchJob(false))},
		{"POST /api/jobs/{name}/cancel", loggedIn, api(cancelJob)},

		{"GET /api/runs/{id}", loggedIn, api(incident)},
		{"GET /api/runs/{id}/log", loggedIn, api(logPart)},
		{"GET /api/runs/{id}/conversation", loggedIn, api(conversation)},
		{"GET /api/runs/{id}/raw", loggedIn, onSite(rawLog)},
		{"POST /api/runs/{id}/cancel", loggedIn, api(cancelRun)},
		{"POST /api/runs/{id}/steer", loggedIn, api(steer)},
		{"POST /api/runs/{id}/pause", loggedIn, api(signal(live.Pause))},
		{"POST /api/runs/{id}/resume", loggedIn, api(signal(live.Resume))},
		{"POST /api/runs/{id}/reconcile", loggedIn, api(reconcile)},
		{"POST /api/automations/review", loggedIn, api(reviewRun)},
		{"POST /api/inbox/review", loggedIn, api(reviewItem)},
	}
}

func (s *Server) pageOrUnknown(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		writePage(w, http.StatusOK)
	} else {
		s.unknown(w, r)
	}
}

func (s *Server) unknown(w http.ResponseWriter, r *http.Request) {
	writeError(w, refuse(http.StatusNotFound, "there is no such route for "+r.Method+"\n  hint: those that read take GET, and those that act take POST"))
}

func (s *Server) version(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.identity())
}
