package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/walle/walle/spec/internal/cron"
)

// A Schedule is a series of instants, its slots: those that match a cron
// expression in a time zone, or those a fixed period apart. The zero Schedule
// has none, and neither has "@reboot", whose slots no clock foretells.
type Schedule struct {
	_ [0]func() // not comparable, so that it can gain any field

	text     string
	zoneName string
	zone     *time.Location

	cron cron.Expr // in use when period is 0

	period time.Duration // whole seconds
	anchor time.Time     // any one slot
}

const reboot = "@reboot"

// ParseSchedule reads five cron fields, a nickname such as "@daily", or a period
// such as "every 15m". The zone is an IANA name, or empty for the local zone.
// A schedule that never fires is an error.
func ParseSchedule(text, zone string) (Schedule, error) {
	location, err := cachedZone(zone)
	if err != nil {
		return Schedule{}, err
	}
	s := Schedule{text: strings.Join(strings.Fields(text), " "), zoneName: zone, zone: location}
	switch word, rest, _ := strings.Cut(s.text, " "); strings.ToLower(word) {
	case "every", "@every":
		s.anchor = time.Unix(0, 0).UTC()
		s.period, err = parsePeriod(rest)
	case reboot:
		if rest != "" {
			err = errors.New("@reboot stands alone; put the command in `run`")
		}
	default:
		s.cron, err = parseCron(s.text, location)
	}
	if err != nil {
		return Schedule{}, fmt.Errorf("schedule %q: %w", s.text, err)
	}
	return s, nil
}

func parsePeriod(text string) (time.Duration, error) {
	if text != "" && strings.TrimFunc(text, unicode.IsLetter) == "" {
		text = "1" + text // "every hour"
	}
	period, err := sumTerms(text)
	if err != nil {
		return 0, fmt.Errorf(`%w (a time of day or a weekday takes cron fields, such as "0 9 * * mon")`, err)
	}
	if period < time.Second || period%time.Second != 0 {
		return 0, errors.New("the period must be a whole number of seconds, 1s or more")
	}
	return period, nil
}

func parseCron(text string, zone *time.Location) (cron.Expr, error) {
	expr, err := cron.Parse(text)
	if err != nil {
		return cron.Expr{}, err
	}
	// Any date past the zones' rule changes will do, and a fixed one keeps a
	// recipe's validity independent of the clock.
	since := time.Date(2040, time.January, 1, 0, 0, 0, 0, time.UTC)
	switch {
	case !expr.Next(since, zone).IsZero():
		return expr, nil
	case expr.Next(since, time.UTC).IsZero():
		return cron.Expr{}, errors.New("it never fires, as no date matches; check the day of month against the month, or write L for the last day")
	}
	return cron.Expr{}, fmt.Errorf("it never fires, as daylight saving skips that time in %s; choose another hour", zone)
}

// zoneCache maps names to *time.Location, since each load reads a file.
var zoneCache sync.Map

func cachedZone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, ok := zoneCache.Load(name)
	if !ok {
		loaded, err := time.LoadLocation(name)
		if err != nil {
			return nil, fmt.Errorf("unknown time zone %q; use an IANA name such as Europe/Berlin or UTC", name)
		}
		zone, _ = zoneCache.LoadOrStore(name, loaded)
	}
	return zone.(*time.Location), nil
}

// IsZero reports whether s is no schedule at all.
func (s Schedule) IsZero() bool { return s.text == "" }

// AtBoot reports whether s is "@reboot", which falls due once in each boot of the machine.
func (s Schedule) AtBoot() bool { return strings.EqualFold(s.text, reboot) }

// String returns the text that s was parsed from, with single spaces.
func (s Schedule) String() string { return s.text }

// Zone returns the time zone of s, which is time.Local unless one was named.
func (s Schedule) Zone() *time.Location {
	if s.zone == nil {
		return time.Local
	}
	return s.zone
}

// Every returns the period of an "every" schedule, and 0 for any other.
func (s Schedule) Every() time.Duration { return s.period }

// From returns an "every" schedule moved so that anchor is one of its slots;
// they go on in both directions. The default anchor is the Unix epoch. Other
// schedules are returned as they are.
func (s Schedule) From(anchor time.Time) Schedule {
	if s.period != 0 {
		s.anchor = anchor.UTC()
	}
	return s
}

// Next returns the first slot strictly after the given time, in UTC, or the
// zero time if there is none.
func (s Schedule) Next(after time.Time) time.Time {
	switch {
	case s.IsZero(), s.AtBoot():
		return time.Time{}
	case s.period != 0:
		return s.slot(s.slotIndex(after) + 1)
	}
	return s.cron.Next(after, s.zone)
}

// Prev returns the latest slot at or before the given time, in UTC, or the zero
// time if there is none.
func (s Schedule) Prev(notAfter time.Time) time.Time {
	switch {
	case s.IsZero(), s.AtBoot():
		return time.Time{}
	case s.period != 0:
		return s.slot(s.slotIndex(notAfter))
	}
	return s.cron.Prev(notAfter, s.zone)
}

// Count returns the number of slots in (after, through].
func (s Schedule) Count(after, through time.Time) int {
	switch {
	case s.IsZero(), s.AtBoot():
		return 0
	case s.period != 0:
		return int(max(0, s.slotIndex(through)-s.slotIndex(after)))
	}
	return s.cron.Count(after, through, s.zone)
}

// slotIndex numbers the latest slot at or before t, the anchor being 0. It works
// in seconds, because a time.Duration cannot span more than 292 years.
func (s Schedule) slotIndex(t time.Time) int64 {
	elapsed, period := t.Unix()-s.anchor.Unix(), int64(s.period/time.Second)
	if t.Nanosecond() < s.anchor.Nanosecond() {
		elapsed--
	}
	if elapsed < 0 {
		elapsed -= period - 1 // division rounds toward zero
	}
	return elapsed / period
}

func (s Schedule) slot(index int64) time.Time {
	return time.Unix(s.anchor.Unix()+index*int64(s.period/time.Second), int64(s.anchor.Nanosecond())).UTC()
}

type scheduleJSON struct {
	Text string `json:"text"`
	Zone string `json:"zone"`
}

// MarshalJSON writes the text and the zone's name. An anchor is not included.
func (s Schedule) MarshalJSON() ([]byte, error) {
	return json.Marshal(scheduleJSON{s.text, s.zoneName})
}

// UnmarshalJSON parses what MarshalJSON wrote.
func (s *Schedule) UnmarshalJSON(data []byte) error {
	var saved scheduleJSON
	err := json.Unmarshal(data, &saved)
	switch {
	case err != nil:
	case saved.Text == "":
		*s = Schedule{}
	default:
		*s, err = ParseSchedule(saved.Text, saved.Zone)
	}
	return err
}
