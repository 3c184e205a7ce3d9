package cron

import (
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

// walk finds the slots in (from, to] as a cron daemon would: it wakes each
// minute, and remembers the latest wall time that it has seen.
func walk(e Expr, from, to time.Time, zone *time.Location) []time.Time {
	matches := func(wall time.Time) bool {
		return e.minutes.has(wall.Minute()) && e.hours.has(wall.Hour()) && e.matchesDate(wall)
	}
	wallAt := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return t.Add(time.Duration(offset) * time.Second)
	}
	var slots []time.Time
	start := from.Truncate(time.Minute).Add(-25 * time.Hour)
	seen := wallAt(start)
	for t := start; !t.After(to); t = t.Add(time.Minute) {
		wall := wallAt(t)
		fires := !e.fixedTime && matches(wall)
		for e.fixedTime && seen.Before(wall) {
			seen = seen.Add(time.Minute)
			fires = fires || matches(seen)
		}
		if fires && t.After(from) {
			slots = append(slots, t)
		}
	}
	return slots
}

func TestSlotsAgreeWithAWalk(t *testing.T) {
	for _, change := range []struct{ zone, at string }{
		{"America/New_York", "2027-03-14T07:00:00Z"},
		{"America/New_York", "2027-11-07T06:00:00Z"},
		{"America/New_York", "2040-12-31T00:00:00Z"}, // the last day of a leap year
		{"America/Santiago", "2027-04-04T03:00:00Z"}, // at midnight
		{"America/Santiago", "2027-09-05T04:00:00Z"},
		{"America/St_Johns", "2010-11-07T02:31:00Z"},    // back into the day before
		{"Australia/Lord_Howe", "2027-04-03T15:00:00Z"}, // by half an hour
		{"Australia/Lord_Howe", "2027-10-02T15:30:00Z"},
		{"Antarctica/Troll", "2027-10-31T01:00:00Z"},  // by two hours
		{"Pacific/Apia", "2011-12-30T10:00:00Z"},      // a day lost
		{"Pacific/Kwajalein", "1969-09-30T13:00:00Z"}, // 23 hours repeated
	} {
		t.Run(change.zone+" "+change.at, func(t *testing.T) {
			zone, err := time.LoadLocation(change.zone)
			if err != nil {
				t.Fatal(err)
			}
			at, err := time.Parse(time.RFC3339, change.at)
			if err != nil {
				t.Fatal(err)
			}
			rapid.Check(t, func(t *rapid.T) { compareWithWalk(t, at, zone) })
		})
	}
}

func compareWithWalk(t *rapid.T, change time.Time, zone *time.Location) {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "field") }
	e, err := Parse(pick("0", "30", "0,1,59", "15-45/15", "*/20", "*") + " " +
		pick("2", "1", "0", "23", "0-3", "2,3", "*/2", "*") + " " + pick("* * *", "* * 0", "L * 6", "*/2 * *"))
	if err != nil {
		t.Fatal(err)
	}
	from := change.Add(time.Duration(rapid.IntRange(-26*120, 26*120).Draw(t, "from")) * 30 * time.Second)
	to := from.Add(time.Duration(rapid.IntRange(0, 50*60).Draw(t, "minutes")) * time.Minute)
	if rapid.Bool().Draw(t, "a day later") {
		to = to.Add(24 * time.Hour)
	}

	want := walk(e, from, to, zone)
	if got := e.Count(from, to, zone); got != len(want) {
		t.Fatalf("Count(%v, %v) = %d, want %d", from, to, got, len(want))
	}
	last := from
	for i, slot := range want {
		if got := e.Next(last, zone); !got.Equal(slot) {
			t.Fatalf("Next(%v) = %v, want %v", last, got, slot)
		}
		if got := e.Prev(slot.Add(-time.Second), zone); got.After(last) || i > 0 && !got.Equal(last) {
			t.Fatalf("the slot before %v is %v, want %v", slot, got, last)
		}
		last = slot
	}
	if got := e.Next(last, zone); !got.After(to) {
		t.Fatalf("Next(%v) = %v, which the walk did not find", last, got)
	}
}

// A slot at either end of a month is in another month in UTC.
func TestSkippingMonthsLosesNoSlot(t *testing.T) {
	for _, name := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for month := time.January; month <= time.December; month++ {
			e, err := Parse("0,59 0,23 1,L " + month.String() + " *")
			if err != nil {
				t.Fatal(err)
			}
			last := time.Date(2027, month+1, 0, 23, 59, 0, 0, zone)
			first := time.Date(2028, month, 1, 0, 0, 0, 0, zone)
			for at := last; at.Before(first); at = at.Add(17 * time.Hour) {
				if next, prev := e.Next(at, zone), e.Prev(at, zone); !next.Equal(first) || !prev.Equal(last) {
					t.Fatalf("%v is between %v and %v, want %v and %v", at, prev, next, last, first)
				}
			}
			if n := e.Count(last, last.AddDate(4, 0, 0), zone); n != 4*8 {
				t.Errorf("%s in %s has %d slots in four years, want 32", month, name, n)
			}
		}
	}
}
