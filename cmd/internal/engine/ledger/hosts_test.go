package ledger

import (
	"testing"
	"time"
)

func TestSightings(t *testing.T) {
	minute := func(n int) time.Time { return time.Date(2027, 1, 4, 3, n, 0, 0, time.UTC) }
	type look struct{ now, tickAt int } // by this host's clock, and by the other's
	for name, c := range map[string]struct {
		looks  []look
		seenAt int
		ahead  time.Duration
	}{
		"in step":                       {[]look{{0, 0}, {1, 1}, {2, 1}}, 1, 0},
		"an hour behind":                {[]look{{0, -60}, {1, -59}}, 1, -59 * time.Minute},
		"an hour ahead, and then quiet": {[]look{{0, 60}, {1, 61}, {4, 61}, {7, 61}}, 1, time.Hour},
		"quiet while this one was away": {[]look{{0, 0}, {30, 0}}, 30, 0},
		"which excuses it only once":    {[]look{{0, 0}, {30, 0}, {60, 0}}, 30, 0},
		"and not if it was silent":      {[]look{{0, 0}, {4, 0}, {8, 0}, {30, 0}}, 0, 0},
		"no skew is guessed over a gap": {[]look{{0, 0}, {30, 90}}, 30, 0},
	} {
		var s sightings
		for _, l := range c.looks {
			seen := s.next(Host{Name: "b", Tick: Tick{At: minute(l.tickAt)}}, minute(l.now))
			s = sightings{minute(l.now), map[string]sighting{"b": seen}}
		}
		if got := s.Hosts["b"]; !got.SeenAt.Equal(minute(c.seenAt)) || got.Ahead != c.ahead {
			t.Errorf("%s: it was seen at %s, %s ahead", name, got.SeenAt, got.Ahead)
		}
	}
}
