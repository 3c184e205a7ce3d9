package job

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestWhichRecipeIsInForce(t *testing.T) {
	first, second := Revision{"1", at("01:00"), 1}, Revision{"2", at("01:00"), 2}
	early, late := at("02:00"), at("02:01")
	for name, c := range map[string]struct {
		was, next Definition
		author    Author
		yields    bool
	}{
		"a later commit":                    {Definition{Revision: first, EditedAt: late}, Definition{Revision: second, Unfit: true}, Ticking, true},
		"an earlier commit":                 {Definition{Revision: second}, Definition{Revision: first, EditedAt: late}, Silent, false},
		"an earlier one after a forget":     {Definition{Revision: second}, Definition{Revision: first}, Forgotten, true},
		"an earlier one on the same host":   {Definition{Revision: second}, Definition{Host: "a", Revision: first}, Ticking, true},
		"a later edit":                      {Definition{Revision: first, EditedAt: early}, Definition{Revision: first, EditedAt: late}, Ticking, true},
		"an earlier edit":                   {Definition{Revision: first, EditedAt: late}, Definition{Revision: first, EditedAt: early}, Ticking, false},
		"the commit, with the editor gone":  {Definition{Revision: first, EditedAt: late}, Definition{Revision: first, EditedAt: early}, Silent, true},
		"one that can run":                  {Definition{Revision: first, EditedAt: late, Unfit: true}, Definition{Revision: first}, Ticking, true},
		"one that cannot":                   {Definition{Revision: first}, Definition{Revision: first, EditedAt: late, Unfit: true}, Ticking, false},
		"a shallow clone of the commit":     {Definition{Revision: Revision{"2", second.At, 1}, EditedAt: late}, Definition{Revision: second}, Ticking, false},
		"an older file outside git":         {Definition{EditedAt: late}, Definition{EditedAt: early}, Silent, false},
		"a host that lacks a one-off job":   {Definition{Digest: "x", OneOff: true}, Definition{Revision: second}, Silent, false},
		"a one-off job that was given up":   {Definition{Revision: second}, Definition{OneOff: true}, Ticking, true},
		"a one-off job in a recipe's place": {Definition{Digest: "x"}, Definition{Revision: second, OneOff: true}, Ticking, false},
	} {
		if c.was.Host = "a"; c.next.Host == "" {
			c.next.Host = "b"
		}
		if got := c.was.YieldsTo(c.next, c.author); got != c.yields {
			t.Errorf("yielding to %s is %t", name, got)
		}
		if c.author == Ticking && c.next.Host == "b" && c.yields && c.next.YieldsTo(c.was, Ticking) {
			t.Errorf("%s is undone at the next tick", name)
		}
	}
}

// check has one of hosts a and b look at a job that is due.
func (s *story) check(host string, found *Obstacle) Decision {
	now := at("03:00")
	s.Aside = ""
	s.observe(now)
	s.CheckAmong(s.job, host, []string{map[string]string{"a": "b", "b": "a"}[host]}, found, now)
	return Decide(s.job, &s.Record, now)
}

func TestAnObstacleAmongHosts(t *testing.T) {
	lacks, lacksMore := &Obstacle{State: NeedsSetup, Detail: "no tool"}, &Obstacle{State: NeedsSetup, Detail: "no key"}
	waits, broke := &Obstacle{State: Waiting, Detail: "not yet"}, &Obstacle{State: Waiting, Cause: EmptyPool, Detail: "spent"}
	for name, c := range map[string]struct {
		a, b       *Obstacle
		onA, onB   run.Reason // once both have looked
		detail     string
		wantEvents int
	}{
		"one can run it":        {lacks, nil, Elsewhere, run.Due, "", 0},
		"neither can":           {lacks, lacksMore, IsNeedsSetup, IsNeedsSetup, "no host can run it; on a: no tool", 1},
		"the first only waits":  {waits, lacks, IsWaiting, IsWaiting, "not yet", 0},
		"the second only waits": {lacks, waits, IsWaiting, IsWaiting, "not yet", 0},
		"the pool is empty":     {broke, lacks, OverBudget, Elsewhere, "spent", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := tell(t, "0 3 * * *", spec.Skip)
			s.job.Requires.Commands, s.job.When.Script = []string{"tool"}, "ready"
			for round := range 3 {
				onA, onB := s.check("a", c.a).Reason, s.check("b", c.b).Reason
				if round > 0 && (onA != c.onA || onB != c.onB) {
					t.Errorf("a decided %s and b %s", onA, onB)
				}
			}
			if o := s.Obstacle; o == nil && c.detail != "" || o != nil && o.Detail != c.detail {
				t.Errorf("the obstacle is %+v", o)
			}
			if len(s.Events) != c.wantEvents {
				t.Errorf("it posted %+v", s.Events)
			}
		})
	}
}

func TestAStrandedJobIsToldOnce(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Skip)
	for range 2 {
		s.observe(at("02:00"))
		s.Strand("nobody", at("02:00"))
	}
	if s.State != NeedsSetup || len(s.Events) != 1 || !s.Events[0].Alert {
		t.Fatalf("it is %s, and posted %+v", s.State, s.Events)
	}
	s.Strand("", at("02:01"))
	if s.observe(at("02:01")); s.State != New || s.Events[1].Type != event.Cleared {
		t.Errorf("it is %s, and posted %+v", s.State, s.Events)
	}
}

func TestAHostThatIsBehindSleepsOnceTheRolloutIsOver(t *testing.T) {
	s := tell(t, "* * * * *", spec.Skip)
	s.observe(at("02:00"))
	s.Define(Definition{Host: "b", At: at("02:00")})
	s.Aside = Behind
	for now, want := range map[time.Time]time.Time{at("02:01"): at("02:05"), at("02:05"): {}} {
		if got := s.Wake(s.job, now); !got.Equal(want) {
			t.Errorf("at %s it wakes at %s", now, got)
		}
	}
}
