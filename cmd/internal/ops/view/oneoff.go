package view

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// oneOffStay is how long a one-off job is listed after it has ended.
const oneOffStay = 24 * time.Hour

// Finished reports whether a job is a one-off that runs no more unless it is asked to.
func Finished(j *spec.Job, r job.Record) bool {
	return job.OneOff(j) && len(j.Problems) == 0 && !r.Going() && !keeper.HasWaiter(r)
}

// unlisted reports whether a job is of no more interest, unless it is asked for by name.
func unlisted(s *site.Site, j *spec.Job, r job.Record) bool {
	if !Finished(j, r) || r.Hold != nil {
		return false
	}
	if end := r.Last().FinishedAt; !r.Disabled && (end.IsZero() || s.Clock.Now().Sub(end) < oneOffStay) {
		return false
	}
	items, err := s.Inbox()
	return err == nil && !slices.ContainsFunc(items, func(i inbox.Item) bool { return i.Job == j.Name })
}
