package spec_test

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/walle/walle/spec"
)

func mustSchedule(t testing.TB, text, zone string) spec.Schedule {
	t.Helper()
	s, err := spec.ParseSchedule(text, zone)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustInstant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

// checkSlots takes a row in the form of next.tsv.
func checkSlots(t *testing.T, row string) {
	t.Helper()
	column := strings.Split(strings.TrimSpace(row), "\t")
	s, start := mustSchedule(t, column[0], column[1]), mustInstant(t, column[2])
	at := start
	for i, want := range strings.Split(column[3], ",") {
		next := s.Next(at)
		if got := next.Format(time.RFC3339); got != want {
			t.Errorf("%q in %s: Next(%v) = %s, want %s", s, s.Zone(), at, got, want)
			return
		}
		if got := s.Prev(next.Add(-time.Nanosecond)); i > 0 && !got.Equal(at) {
			t.Errorf("%q in %s: the slot before %v is %v, want %v", s, s.Zone(), next, got, at)
		}
		if got := s.Count(start, next); got != i+1 {
			t.Errorf("%q in %s: Count(%v, %v) = %d, want %d", s, s.Zone(), start, next, got, i+1)
		}
		at = next
	}
}

func TestScheduleTable(t *testing.T) {
	table, err := os.ReadFile("../testdata/cron/next.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(table)) {
		checkSlots(t, row)
	}
}

func TestScheduleSlots(t *testing.T) {
	for _, row := range []string{
		"0 2 * * *\tAmerica/Los_Angeles\t2027-03-14T09:00:00Z\t2027-03-14T10:00:00Z,2027-03-15T09:00:00Z",
		"30 1 * * *\tAmerica/New_York\t2027-11-07T04:00:00Z\t2027-11-07T05:30:00Z,2027-11-08T06:30:00Z",
		"0 0 29 2 */7\tUTC\t2088-03-01T00:00:00Z\t2128-02-29T00:00:00Z,2156-02-29T00:00:00Z",
		"0 0 * * saturday-SUN\tUTC\t2027-01-01T00:00:00Z\t2027-01-02T00:00:00Z,2027-01-03T00:00:00Z,2027-01-09T00:00:00Z",
		"0 0 * * 3-0/2\tUTC\t2027-01-01T00:00:00Z\t2027-01-03T00:00:00Z,2027-01-06T00:00:00Z,2027-01-08T00:00:00Z",
		"@hourly\tUTC\t2027-01-01T00:00:00Z\t2027-01-01T01:00:00Z,2027-01-01T02:00:00Z",
		"@Daily\tAsia/Kolkata\t2027-01-01T00:00:00Z\t2027-01-01T18:30:00Z,2027-01-02T18:30:00Z",
		"@weekly\tUTC\t2027-01-01T00:00:00Z\t2027-01-03T00:00:00Z,2027-01-10T00:00:00Z",
		"@monthly\tUTC\t2027-01-01T00:00:00Z\t2027-02-01T00:00:00Z,2027-03-01T00:00:00Z",
		"@annually\tUTC\t2027-01-01T00:00:00Z\t2028-01-01T00:00:00Z,2029-01-01T00:00:00Z",
		"every 15m\tUTC\t2027-01-01T00:01:00Z\t2027-01-01T00:15:00Z,2027-01-01T00:30:00Z",
		"Every hour\tUTC\t1969-12-31T22:30:00Z\t1969-12-31T23:00:00Z,1970-01-01T00:00:00Z",
		"every day\tEurope/Berlin\t2027-03-27T12:00:00Z\t2027-03-28T00:00:00Z,2027-03-29T00:00:00Z",
		"@every 1m 30s\tUTC\t2027-01-01T00:00:00Z\t2027-01-01T00:01:30Z,2027-01-01T00:03:00Z",
	} {
		checkSlots(t, row)
	}
}

func TestParseScheduleSaysTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"":               "not a schedule",
		"15m":            `"every 15m"`,
		"* * * *":        "found 4 fields",
		"0 0 3 * * *":    "drop the seconds",
		"60 * * * *":     `minute field: "60" is not valid; use a number from 0 to 59`,
		"0 22-2 * * *":   `hour field: "22-2" runs backwards; write 22-23,0-2`,
		"0 0 0 * *":      "day of month field",
		"0 0 ? * 1":      "write *",
		"0 0 * foo *":    "month field: \"foo\" is not valid; use a number from 1 to 12, or a name such as Jan",
		"0 0 * * 8":      "day of week field",
		"0 0 * * 1#6":    "a week from 1 to 5",
		"*/0 * * * *":    "a step of 1 or more",
		"1,,2 * * * *":   "stray comma",
		"0 0 31 2 *":     "never fires, as no date matches",
		"* 2 * 3 0#2":    "never fires, as daylight saving skips",
		"@reboot now":    "@reboot stands alone",
		"@often":         "use @hourly",
		"every":          "a number and a unit",
		"every 5":        "needs a unit",
		"every 0s":       "1s or more",
		"every 1.5s":     "whole number of seconds",
		"every month":    "@monthly",
		"every monday":   "0 9 * * mon",
		"every day at 9": "0 9 * * mon",
	} {
		if _, err := spec.ParseSchedule(text, "America/New_York"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSchedule(%q): %v; want an error with %q", text, err, want)
		}
	}
	if _, err := spec.ParseSchedule("@daily", "Mars/Olympus"); err == nil || !strings.Contains(err.Error(), "IANA") {
		t.Errorf("unknown zone: %v", err)
	}
}

func TestZeroScheduleHasNoSlots(t *testing.T) {
	var s spec.Schedule
	now := time.Now()
	if !s.IsZero() || !s.Next(now).IsZero() || !s.Prev(now).IsZero() || s.Count(time.Time{}, now) != 0 || s.Zone() != time.Local {
		t.Error("the zero Schedule is not empty")
	}
}

func TestScheduleJSON(t *testing.T) {
	for want, s := range map[string]spec.Schedule{
		`{"text":"0 3 * * *","zone":"Europe/Berlin"}`: mustSchedule(t, " 0  3\t* * *\n", "Europe/Berlin"),
		`{"text":"every 1h","zone":""}`:               mustSchedule(t, "every 1h", ""),
		`{"text":"","zone":""}`:                       {},
	} {
		data, err := json.Marshal(s)
		if string(data) != want || err != nil {
			t.Errorf("Marshal = %s, %v; want %s", data, err, want)
		}
		back := mustSchedule(t, "@yearly", "UTC")
		if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back, s) {
			t.Errorf("%s came back as %#v, %v", data, back, err)
		}
	}
}

func TestEveryKeepsItsPhase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		period := time.Duration(rapid.IntRange(1, 1e6).Draw(t, "seconds")) * time.Second
		anchor := time.Unix(rapid.Int64Range(-1e11, 1e11).Draw(t, "anchor"), rapid.Int64Range(0, 1e9-1).Draw(t, "nanos"))
		k := rapid.IntRange(-1000, 1000).Draw(t, "k")
		slot := anchor.Add(time.Duration(k) * period).UTC()
		at := slot.Add(time.Duration(rapid.Int64Range(0, int64(period)-1).Draw(t, "late")))

		s, err := spec.ParseSchedule("every "+period.String(), "")
		if err != nil || s.Every() != period {
			t.Fatalf("Every() = %v, %v", s.Every(), err)
		}
		s = s.From(anchor)
		if s.Prev(at) != slot || s.Next(at) != slot.Add(period) || s.Count(anchor, at) != max(k, 0) {
			t.Fatalf("at %v: Prev %v, Next %v, Count %d", at, s.Prev(at), s.Next(at), s.Count(anchor, at))
		}
	})
}

func TestScheduleCountOverYears(t *testing.T) {
	from, to := mustInstant(t, "2027-01-01T00:00:00Z"), mustInstant(t, "2045-01-01T00:00:00Z")
	days := int(to.Sub(from).Hours() / 24)
	for text, want := range map[string]int{"* * * * *": days * 24 * 60, "30 1 * * *": days, "30 2 * * *": days} {
		s := mustSchedule(t, text, "America/New_York").From(from.Add(time.Second))
		if got := s.Count(from, to); got != want || s.Count(to, from) != 0 {
			t.Errorf("%q: %d slots, want %d", text, got, want)
		}
	}
}

func BenchmarkScheduleCountYear(b *testing.B) {
	s, from := mustSchedule(b, "* * * * *", "Europe/Berlin"), mustInstant(b, "2027-01-01T00:00:00Z")
	for b.Loop() {
		s.Count(from, from.AddDate(1, 0, 0))
	}
}

func BenchmarkParseSchedule(b *testing.B) {
	for b.Loop() {
		mustSchedule(b, "0 3 * * *", "Europe/Berlin")
	}
}

func FuzzParseSchedule(f *testing.F) {
	for _, seed := range []string{"* * * * *", "0 2 L jan-jun/2 5L", "1,2 3-4 */2 * 1#2", "@daily", "every 90s"} {
		f.Add(seed, uint32(1805000000))
	}
	f.Fuzz(func(t *testing.T, text string, unix uint32) {
		s, err := spec.ParseSchedule(text, "Australia/Lord_Howe")
		if err != nil {
			return
		}
		if again := mustSchedule(t, s.String(), "Australia/Lord_Howe"); !reflect.DeepEqual(again, s) {
			t.Fatalf("%q changes when parsed again", text)
		}
		at := time.Unix(int64(unix), 0)
		prev, next := s.Prev(at), s.Next(at)
		if prev.After(at) || !next.After(at) || s.Prev(next) != next || s.Count(at, next) != 1 {
			t.Fatalf("%q at %v: Prev %v, Next %v, Count %d", text, at, prev, next, s.Count(at, next))
		}
	})
}
