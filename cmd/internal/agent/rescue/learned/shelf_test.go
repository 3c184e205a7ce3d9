package learned

import (
	"strconv"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

func TestAFullShelfDropsTheOldestThatDoesNotMatter(t *testing.T) {
	l := ledger.Open(t.TempDir(), 0)
	overfill(t, Rescues(l), 200, func(id string, at time.Time, matters bool) Rescue {
		return Rescue{Fingerprint: id, LastAt: at, Promotion: Standing{State: pick(matters, Active, "")}}
	})
	overfill(t, Parsers(l), 50, func(id string, at time.Time, matters bool) Parser {
		return Parser{ID: id, Standing: Standing{State: pick(matters, Active, Failed), Since: at}}
	})
	overfill(t, Warnings(l), 100, func(id string, at time.Time, matters bool) Warning {
		return Warning{ID: id, LastAt: at, Stage: pick(matters, Validation, Rescuing)}
	})
	overfill(t, Signals(l), 200, func(id string, at time.Time, matters bool) Signal {
		return Signal{ID: id, At: pick(matters, []time.Time{at, at}, []time.Time{at})}
	})
}

func overfill[T record](t *testing.T, s Shelf[T], limit int, build func(id string, at time.Time, matters bool) T) {
	for i := range limit {
		id := strconv.Itoa(i)
		if err := state.Draft(s.ledger.Store, s.folder+"/"+id, build(id, time.Unix(int64(i), 0), i == 0)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Put("new", func(v *T, now time.Time) { *v = build("new", now, false) }); err != nil {
		t.Fatal(err)
	}
	all, err := s.All()
	if err != nil || len(all) != limit || all[0].name() != "0" || all[1].name() != "new" || all[limit-1].name() != "2" {
		t.Errorf("%s: %d records, from %s to %s; error %v", s.folder, len(all), all[0].name(), all[len(all)-1].name(), err)
	}
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func TestAnAttemptThatIsNeverSettledStillCoolsDown(t *testing.T) {
	now := time.Unix(1e9, 0)
	first := Rescue{}.Claimed(now)
	if second := first.Claimed(now); first.Outcome != Trying || second.Outcome != CoolingOff || second.Attempts != 1 {
		t.Errorf("got %+v and then %+v", first, second)
	}
}
