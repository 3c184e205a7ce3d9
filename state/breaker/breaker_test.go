package breaker_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/walle/walle/state/breaker"
)

var start = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

func policy() breaker.Policy {
	return breaker.Policy{
		Failures: 4,
		Backoff:  []time.Duration{30 * time.Second, time.Minute},
		Probes:   []time.Duration{time.Hour, 6 * time.Hour, 24 * time.Hour},
	}
}

// Each letter of a history is one attempt. Lower case waits for the cooldown and
// reserves the probe, and upper case does neither: f fails, s succeeds and r is released.
func replay(p breaker.Policy, history string) (b breaker.Breaker, now time.Time) {
	now = start
	for _, attempt := range history {
		if attempt >= 'a' {
			if b.Until.After(now) {
				now = b.Until
			}
			b = b.Reserved("probe")
		}
		switch attempt {
		case 'f', 'F':
			b = b.Failed(p, now)
		case 's', 'S':
			b = b.Succeeded(now)
		default:
			b = b.Released(p, now)
		}
	}
	return b, now
}

func state(b breaker.Breaker) string {
	switch {
	case b.Stopped():
		return "stopped"
	case b.Exhausted():
		return "exhausted"
	case b.Open():
		return "open"
	case !b.HealedAt.IsZero():
		return "healed"
	}
	return "closed"
}

func TestHistories(t *testing.T) {
	keepProbing, noProbes := policy(), policy()
	keepProbing.KeepProbing, noProbes.Probes = 2*time.Hour, nil
	for _, c := range []struct {
		name    string
		policy  breaker.Policy
		history string
		state   string
		wait    time.Duration
	}{
		{"the zero value is ready", policy(), "", "closed", 0},
		{"a failure backs off", policy(), "f", "closed", 30 * time.Second},
		{"the last backoff repeats", policy(), "fff", "closed", time.Minute},
		{"a success ends the streak", policy(), "fffsf", "closed", 30 * time.Second},
		{"a streak opens it", policy(), "ffff", "open", time.Hour},
		{"the second probe", policy(), "fffff", "open", 6 * time.Hour},
		{"the third probe", policy(), "ffffff", "open", 24 * time.Hour},
		{"three failed probes stop it", policy(), "fffffff", "stopped", 0},
		{"unless it keeps probing", keepProbing, "fffffffff", "exhausted", 2 * time.Hour},
		{"with no probes it stops at once", noProbes, "ffff", "stopped", 0},
		{"the zero policy stops at once", breaker.Policy{}, "f", "stopped", 0},
		{"no backoff is no wait", breaker.Policy{Failures: 2}, "f", "closed", 0},
		{"a good probe heals it", policy(), "fffffs", "healed", 0},
		{"and later successes keep that", policy(), "ffffss", "healed", 0},
		{"but a failure does not", policy(), "ffffsf", "closed", 30 * time.Second},
		{"an extra probe uses up none", policy(), "ffffFFFF", "open", time.Hour},
		{"nor does it restart a stopped one", policy(), "fffffffF", "stopped", 0},
		{"unless it succeeds", policy(), "fffffffS", "healed", 0},
		{"a released probe is tried again", policy(), "fffffrr", "open", 6 * time.Hour},
		{"a release with no probe is nothing", policy(), "fR", "closed", 30 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			b, now := replay(c.policy, c.history)
			wait, longest := max(0, b.Until.Sub(now)), c.wait
			if b.Open() {
				longest += c.wait / 10
			}
			if state(b) != c.state || wait < c.wait || wait > longest {
				t.Errorf("it is %s for %v, want %s for %v to %v", state(b), wait, c.state, c.wait, longest)
			}
			if b.Ready(now.Add(wait)) == b.Stopped() || wait > 0 && b.Ready(now.Add(wait-1)) {
				t.Errorf("%+v should be ready from the end of its cooldown, unless it is stopped", b)
			}
		})
	}
}

func TestSeedsSpreadProbes(t *testing.T) {
	minutes := map[int]bool{}
	for _, seed := range []string{"mail", "calendar", "backup", "sync-1", "sync-2", "sync-3", "report", "deploy"} {
		p := policy()
		p.Seed = seed
		b, _ := replay(p, "ffff")
		if again, _ := replay(p, "ffff"); !reflect.DeepEqual(again, b) {
			t.Errorf("one history gave %+v and %+v", b, again)
		}
		minutes[b.Until.Minute()] = true
	}
	if len(minutes) < 4 {
		t.Errorf("eight breakers probe in only the minutes %v", minutes)
	}
}

func TestAnyHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := policy()
		p.Seed, p.KeepProbing = rapid.String().Draw(t, "seed"), time.Duration(rapid.IntRange(0, 2).Draw(t, "keep"))*time.Hour
		b, now := replay(p, rapid.StringMatching(`[fffFFrRsS]{0,6}[fFrR]{0,20}`).Draw(t, "history"))
		if b.Prober != "" || b.Open() != (b.Failures >= p.Failures) || b.Stopped() && (p.KeepProbing > 0 || !b.Exhausted()) {
			t.Fatalf("it came to %+v", b)
		}
		if b.Open() && b.Reserved("one").Ready(now.AddDate(1, 0, 0)) {
			t.Fatalf("%+v admits a second probe", b)
		}

		var stored breaker.Breaker
		data, _ := json.Marshal(b)
		if err := json.Unmarshal(data, &stored); err != nil || !reflect.DeepEqual(stored, b) {
			t.Fatalf("%+v came back from JSON as %+v (%v)", b, stored, err)
		}

		then := now.AddDate(-1, 0, 0)
		back := b.Rewound(now, then)
		if state(back) != state(b) || !b.Until.IsZero() && back.Until.Sub(then) != b.Until.Sub(now) ||
			back.OpenedAt.After(then) || back.ExhaustedAt.After(then) || back.HealedAt.After(then) {
			t.Fatalf("a year back, %+v became %+v", b, back)
		}
	})
}
