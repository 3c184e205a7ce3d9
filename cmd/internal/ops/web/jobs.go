package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// ofJobs serves a view of the jobs that the query names, or of all.
func ofJobs[V any](of func(*site.Site, []string) (V, error)) func(*call) (V, error) {
	return func(c *call) (V, error) { return of(c.site, c.URL.Query()["job"]) }
}

// latestOfJobs is ofJobs for a view that has a limit.
func latestOfJobs[V any](of func(*site.Site, []string, int) (V, error)) func(*call) (V, error) {
	return func(c *call) (v V, err error) {
		limit, err := c.limit()
		if err != nil {
			return v, err
		}
		return of(c.site, c.URL.Query()["job"], limit)
	}
}

func status(c *call) (view.Status, error) { return view.StatusOf(c.site, c.URL.Query()["job"]...) }

func jobDetail(c *call) (view.JobDetail, error) {
	limit, err := c.limit()
	if err != nil {
		return view.JobDetail{}, err
	}
	return view.JobDetailOf(c.site, c.PathValue("name"), limit)
}

func terms(c *call) (view.Proposal, error) { return view.ProposalFor(c.site, c.PathValue("name")) }

func accept(c *call) (p view.Proposal, err error) {
	var body struct {
		Digest string `json:"digest"`
	}
	if err := c.decode(&body); err != nil {
		return p, err
	}
	switch p, err = terms(c); {
	case err != nil:
		return p, err
	case body.Digest == "":
		return p, site.Usagef("digest must be that of the terms which you read\n  hint: GET /api/jobs/%s/terms has it", p.Name)
	case body.Digest != p.Digest:
		return p, fmt.Errorf("%s changed while you were looking at it\n  hint: read its terms again", p.Name)
	case !p.Accepted:
		err = action.Accept(c.site, p)
	}
	p.Accepted = true
	return p, err
}

func start(reason run.Reason) func(*call) (action.Started, error) {
	return func(c *call) (action.Started, error) {
		var body struct {
			From string `json:"from"`
		}
		if err := c.decode(&body); err != nil {
			return action.Started{}, err
		}
		if body.From != "" && reason == run.Probe {
			return action.Started{}, site.Usagef("a probe cannot go on from a run")
		}
		c.status = http.StatusAccepted
		return c.server.start(c.site, action.Request{Name: c.PathValue("name"), Reason: reason, From: body.From})
	}
}

// start keeps a way to withdraw the request, since no record shows one that waits for a seat.
func (s *Server) start(opened *site.Site, req action.Request) (action.Started, error) {
	ctx, withdraw := context.WithCancel(context.Background())
	s.starts.LoadOrStore(req.Name, &withdraw) // if there is one already, this is refused
	return action.Start(ctx, opened, req, func() {
		s.starts.CompareAndDelete(req.Name, &withdraw)
		withdraw()
	})
}

// withdraw reports whether this server had asked for a run of the job.
func (s *Server) withdraw(name string) bool {
	stored, _ := s.starts.LoadAndDelete(name)
	withdraw, found := stored.(*context.CancelFunc)
	if found {
		(*withdraw)()
	}
	return found
}

func cancelJob(c *call) (view.Runs, error) {
	name := c.PathValue("name")
	if r, _ := c.site.Record(name); r.Live == nil && c.server.withdraw(name) { // a job with no record has no live run
		return view.Ended(c.site, nil), nil
	}
	return cancel(c, name)
}

func cancel(c *call, nameOrID string) (view.Runs, error) {
	done, err := action.Cancel(c.Context(), c.site, nameOrID)
	return view.Ended(c.site, done), err
}

func recheck(c *call) (view.JobDetail, error) {
	name := c.PathValue("name")
	err := action.Recheck(c.Context(), c.site, name)
	if errors.Is(err, action.ErrOnlyARunCanTell) {
		_, err = c.server.start(c.site, action.Request{Name: name, Reason: run.Probe})
	}
	if err != nil {
		return view.JobDetail{}, err
	}
	return jobDetail(c)
}

func switchJob(on bool) func(*call) (view.JobDetail, error) {
	return func(c *call) (view.JobDetail, error) {
		if err := action.Switch(c.site, c.PathValue("name"), on); err != nil {
			return view.JobDetail{}, err
		}
		return jobDetail(c)
	}
}
