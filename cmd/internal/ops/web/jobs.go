package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// latestOfJobs serves a view, up to a limit, of the jobs that the query names, or of all.
func latestOfJobs[V any](of func(*site.Site, []string, int) (V, error)) func(*call) (V, error) {
	return func(c *call) (v V, err error) {
		limit, err := c.limit()
		if err != nil {
			return v, err
		}
		return of(c.site, c.URL.Query()["job"], limit)
	}
}

func overview(c *call) (view.Overview, error) {
	limit, err := c.number("limit", defaultLimit)
	if err != nil || limit < 0 || limit > maxLimit {
		return view.Overview{}, site.Usagef("limit must be from 0 to %d", maxLimit)
	}
	q := c.URL.Query()
	return c.server.roster.Overview(c.site, view.Search{Words: q.Get("q"), Kind: q.Get("kind"), Group: view.Group(q.Get("group")), Limit: int(limit)})
}

func timeline(c *call) (view.Timeline, error) {
	if names := c.URL.Query()["job"]; len(names) > 0 {
		return view.TimelineOf(c.site, names)
	}
	return c.server.roster.Timeline(c.site)
}

func jobIndex(c *call) (view.Index, error) { return c.server.roster.Index(c.site) }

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
		return action.Start(c.site, action.Request{Name: c.PathValue("name"), Reason: reason, From: body.From})
	}
}

func cancelJob(c *call) (view.Runs, error) { return cancel(c, c.PathValue("name")) }

func cancel(c *call, nameOrID string) (view.Runs, error) {
	done, err := action.Cancel(c.Context(), c.site, nameOrID)
	return view.Ended(c.site, done), err
}

func recheck(c *call) (view.JobDetail, error) {
	name := c.PathValue("name")
	err := action.Recheck(c.Context(), c.site, name)
	if errors.Is(err, action.ErrOnlyARunCanTell) {
		_, err = action.Start(c.site, action.Request{Name: name, Reason: run.Probe})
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
