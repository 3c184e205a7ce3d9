package invariant_test

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
)

// earliness is how long before its time an interval's slot may start.
const earliness = 5 * time.Second

// A forecast is what a tick was told of the future. It stands until something
// other than time changes.
type forecast struct {
	wake, next time.Time
	fix        job.Fix
}

func foresee(w *world, r job.Record) *forecast {
	if r.Live != nil {
		return nil
	}
	return &forecast{r.Wake(w.job, w.now), r.NextRun(w.job, w.now), r.Fix}
}

// check holds a later tick to the forecast.
func (f *forecast) check(w *world, r job.Record, wrote, started bool) {
	if f == nil {
		return
	}
	if f.wake.IsZero() || w.now.Before(f.wake) {
		w.must(!wrote, "the job had work before it was to wake, at %v", f.wake)
	}
	switch {
	case r.Obstacle != nil || w.noSeat:
	case f.fix.Unblocked || f.fix.Fingerprint.Required != "" && f.fix.Fingerprint != w.fingerprint(): // a change is yet to earn its probe
	case f.next.IsZero() || w.now.Before(f.next.Add(-earliness)):
		w.must(!started, "it ran before its next run, at %v", f.next)
		w.must(r.NextRun(w.job, w.now).Equal(f.next), "its next run moved from %v to %v", f.next, r.NextRun(w.job, w.now))
	case w.now.Equal(f.next):
		w.must(started, "it did not run at its next run")
	}
}
