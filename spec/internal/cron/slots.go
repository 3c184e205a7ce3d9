package cron

import (
	"iter"
	"math/bits"
	"sort"
	"time"
)

// Instants and zone offsets in this file are in minutes, and instants count
// from the Unix epoch. An instant plus its offset is a wall-clock reading.
const (
	hour = 60
	day  = 24 * hour

	// horizon ends a search. The rarest date, 29 February on a given weekday,
	// comes round within 40 years.
	horizon = 41 * 366 * day

	// drift is more than a slot can be from its wall time, by its zone's offset and a change in that.
	drift = 2 * day
)

// Next returns the first slot after t, or the zero time if there is none.
func (e Expr) Next(t time.Time, zone *time.Location) time.Time {
	first := minuteOf(t) + 1
	for from := first; from < first+horizon; from = e.skipAhead(from + day) {
		for start, slots := range e.slots(from, from+day, zone) {
			return instant(start + int64(bits.TrailingZeros64(uint64(slots))))
		}
	}
	return time.Time{}
}

// Prev returns the latest slot at or before t, or the zero time if there is none.
func (e Expr) Prev(t time.Time, zone *time.Location) time.Time {
	end := minuteOf(t) + 1
	var latest time.Time
	for to := end; to > end-horizon && latest.IsZero(); to = e.skipBack(to - day) {
		for start, slots := range e.slots(to-day, to, zone) {
			latest = instant(start + int64(bits.Len64(uint64(slots))-1))
		}
	}
	return latest
}

// Count returns the number of slots in (after, through].
func (e Expr) Count(after, through time.Time, zone *time.Location) int {
	n, end := 0, minuteOf(through)+1
	for from := minuteOf(after) + 1; from < end; from = e.skipAhead(from + day) {
		for _, slots := range e.slots(from, min(from+day, end), zone) {
			n += bits.OnesCount64(uint64(slots))
		}
	}
	return n
}

// skipAhead passes over months that cannot match, to where a search may go on.
func (e Expr) skipAhead(from int64) int64 {
	year, month, _ := instant(from - drift).Date()
	if e.inMonth(month) {
		return from
	}
	for n := 0; n < 12 && !e.inMonth(month); n++ {
		month++
	}
	return max(from, monthStart(year, month)-drift)
}

// skipBack is skipAhead for a search into the past.
func (e Expr) skipBack(to int64) int64 {
	year, month, _ := instant(to + drift).Date()
	if e.inMonth(month) {
		return to
	}
	for n := 0; n < 12 && !e.inMonth(month); n++ {
		month--
	}
	return min(to, monthStart(year, month+1)+drift)
}

// inMonth takes a month that has been counted up to a year past December, or before January.
func (e Expr) inMonth(month time.Month) bool { return e.months.has(int(month+11)%12 + 1) }

func monthStart(year int, month time.Month) int64 {
	return minuteOf(time.Date(year, month, 1, 0, 0, 0, 0, time.UTC))
}

// slots yields the slots in [from, to), which spans at most a day. They come in
// order, up to an hour at a time: a start, and a non-empty set of minutes past it.
func (e Expr) slots(from, to int64, zone *time.Location) iter.Seq2[int64, set] {
	return func(yield func(int64, set) bool) {
		// A change in the day before can still be repeating wall times.
		change, before, after := offsetChange(from-day-1, to, zone)
		if !e.onWall(from, change, before, yield) {
			return
		}
		resume := change
		switch {
		case e.fixedTime && after < before:
			resume += before - after // these wall times have had their turn
		case e.fixedTime && change >= from && e.matchesWall(change+before, change+after):
			if !yield(change, 1) {
				return
			}
			resume++
		}
		e.onWall(max(from, resume), to, after, yield)
	}
}

// onWall yields the matches in [from, to) on a clock with a steady offset, and
// reports whether yield wants more.
func (e Expr) onWall(from, to, offset int64, yield func(int64, set) bool) bool {
	for from < to {
		wall := instant(from + offset)
		h, m, _ := wall.Clock()
		midnight := min(from+int64(day-h*hour-m), to)
		for matches := e.matchesDate(wall); matches && from < midnight; h, m = h+1, 0 {
			length := min(int64(hour-m), midnight-from)
			if slots := e.minutes >> m & (1<<length - 1); slots != 0 && e.hours.has(h) && !yield(from, slots) {
				return false
			}
			from += length
		}
		from = midnight
	}
	return true
}

func (e Expr) matchesWall(from, to int64) bool {
	return !e.onWall(from, to, 0, func(int64, set) bool { return false })
}

func (e Expr) matchesDate(wall time.Time) bool {
	year, month, date := wall.Date()
	if !e.months.has(int(month)) {
		return false
	}
	weekday := int(wall.Weekday())
	daysLeft := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day() - date
	byDate := e.days.has(date) || e.lastDay && daysLeft == 0
	byWeekday := e.weekdays.has(weekday) || e.nthWeekdays[(date-1)/7].has(weekday) ||
		e.lastWeekdays.has(weekday) && daysLeft < 7
	if e.eitherDay {
		return byDate || byWeekday
	}
	return byDate && byWeekday
}

// offsetChange finds where the zone's offset changes in (from, to), and returns
// to if it does not. No zone changes twice in two days.
//
// It bisects because Time.ZoneBounds is inexact past a zone's last listed
// transition: on 31 December of a leap year, the end it gives is in the past.
func offsetChange(from, to int64, zone *time.Location) (change, before, after int64) {
	offset := func(minute int64) int64 {
		_, seconds := instant(minute).In(zone).Zone()
		return int64(seconds / 60)
	}
	before, after = offset(from), offset(to-1)
	if before == after {
		return to, before, after
	}
	n := sort.Search(int(to-from), func(i int) bool { return offset(from+int64(i)) != before })
	return from + int64(n), before, after
}

func minuteOf(t time.Time) int64     { return t.Truncate(time.Minute).Unix() / 60 }
func instant(minute int64) time.Time { return time.Unix(minute*60, 0).UTC() }
