package outbox

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
)

var start = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

// giveUp ticks at a steady pace against a channel that is down, and returns when each attempt was made.
func giveUp(a *Alert, pace time.Duration) (attempts []time.Duration) {
	for at := time.Duration(0); a.Deliveries["phone"].Open(); at += pace {
		if a.Deliveries["phone"].Due(start.Add(at)) {
			a.Tried("phone", "500", start.Add(at))
			attempts = append(attempts, at)
		}
	}
	return attempts
}

func TestRetriesBackOffForADay(t *testing.T) {
	attempts := giveUp(&Alert{}, time.Minute)
	for i, minute := range []time.Duration{0, 1, 2, 3, 5, 9, 16, 30, 45, 60} {
		if attempts[i] != minute*time.Minute {
			t.Errorf("attempt %d came after %v, want %v", i+1, attempts[i], minute*time.Minute)
		}
	}
	if last := attempts[len(attempts)-1]; last != 24*time.Hour {
		t.Errorf("it gave up after %v", last)
	}
}

func TestAMachineThatSleepsStillGetsItsTries(t *testing.T) {
	if attempts := giveUp(&Alert{}, 48*time.Hour); len(attempts) != 5 {
		t.Errorf("it tried at %v", attempts)
	}
}

func TestAClockThatWentBackDelaysNothing(t *testing.T) {
	var a Alert
	for range 10 {
		a.Tried("phone", "500", start.AddDate(1, 0, 0))
	}
	if attempts := giveUp(&a, time.Minute); attempts[0] != 0 || attempts[len(attempts)-1] != 24*time.Hour {
		t.Errorf("it tried at %v", attempts)
	}
}

func TestChannelsSettleApart(t *testing.T) {
	var a Alert
	check := func(when string, wantSettled, wantDead bool) {
		t.Helper()
		if settled, dead := a.Settled([]string{"mail", "phone"}); settled != wantSettled || dead != wantDead {
			t.Errorf("%s: settled is %t and dead is %t", when, settled, dead)
		}
	}
	a.Tried("mail", "", start)
	check("one has it", false, false)
	giveUp(&a, time.Hour)
	check("the other is given up", true, true)
	a.Revive()
	check("revived", false, false)
	if a.Deliveries["mail"].Due(start) || !a.Deliveries["phone"].Due(start) {
		t.Errorf("only the dead channel should be tried again: %+v", a.Deliveries)
	}
	a.Tried("phone", "", start)
	check("both have it", true, false)
}

func TestFor(t *testing.T) {
	configured := []string{"mail", "phone"}
	for _, c := range []struct{ asked, want []string }{
		{nil, []string{"mail", "phone"}},
		{[]string{"phone", "removed"}, []string{"phone"}},
		{[]string{}, nil},
	} {
		if got := (Alert{Channels: c.asked}).For(configured); !slices.Equal(got, c.want) || configured[0] != "mail" {
			t.Errorf("asking for %q gives %q", c.asked, got)
		}
	}
}

func TestCompose(t *testing.T) {
	stopped := event.Notice{Type: event.NeedsAttention, Job: "sync", Message: "exit 1:\ntoken expired", Next: "walle probe sync"}
	jump := event.Notice{Type: event.ClockJump, Message: "the clock went back"}
	for _, c := range []struct {
		notices []event.Notice
		want    string
	}{
		{[]event.Notice{stopped}, "walle on pi: sync: needs attention\nexit 1:\ntoken expired\nnext: walle probe sync"},
		{[]event.Notice{stopped, jump}, "walle on pi: 2 alerts\n\nsync: needs attention\nexit 1:\ntoken expired\nnext: walle probe sync\n\nclock jump\nthe clock went back"},
		{slices.Repeat([]event.Notice{stopped}, 40), "walle on pi: 40 alerts\n" + strings.Repeat("sync: needs attention: exit 1:; token expired\n", 40) + "next: walle status"},
	} {
		if title, text := Compose("pi", c.notices); text != c.want || !strings.HasPrefix(text, title+"\n") {
			t.Errorf("got %q and\n%s\nwant\n%s", title, text, c.want)
		}
	}
}
