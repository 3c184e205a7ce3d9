package words

import (
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2027, time.January, 4, 3, 0, 0, 0, time.UTC)
	east := time.FixedZone("CET", 3600)
	for _, c := range []struct{ got, want string }{
		{Duration(-time.Second), "0s"},
		{Duration(250 * time.Millisecond), "250ms"},
		{Duration(59900 * time.Millisecond), "59s"},
		{Duration(90 * time.Second), "1m30s"},
		{Duration(5*time.Hour + 52*time.Minute + 9*time.Second), "5h52m"},
		{Duration(day), "24h"},
		{Duration(58*day + time.Hour), "58d1h"},
		{About(59600 * time.Millisecond), "1m"},
		{About(time.Hour - time.Second), "1h"},
		{Relative(now.Add(4*time.Minute+10*time.Second), now), "in 4m"},
		{Relative(now.Add(-26*time.Minute), now), "26m ago"},
		{Relative(now.Add(time.Second/2), now), "now"},
		{Time(now.Add(time.Millisecond).In(east)), "2027-01-04T03:00:00Z"},
		{Local(now, east), "Mon 2027-01-04 04:00 CET"},
		{Local(now.Add(7*time.Second), east), "Mon 2027-01-04 04:00:07 CET"},
		{Count(0, "run"), "0 runs"},
		{Count(1, "run"), "1 run"},
		{Line("exit 1:\r\n\n  no \t route\n", 40), "exit 1:; no route"},
		{Line("größer", 6), "größer"},
		{Line("größer", 4), "grö…"},
		{Indent("a\nb", "  "), "a\n  b"},
		{Visible("a\tb\né\n"), "a\tb\né"},
		{Visible("safe\r\x1b[2K\u202e"), `safe\r\x1b[2K\u202e`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
