package cron

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A set holds numbers from 0 to 63.
type set uint64

func (s set) has(n int) bool { return s>>n&1 != 0 }

// A field is one of the five columns of an expression.
type field struct {
	name     string
	min, max int
	spell    func(n int) string // the name of a value, where values have names
	add      func(e *Expr, f field, item string) error
}

func fields() [5]field {
	return [5]field{
		{"minute", 0, 59, nil, func(e *Expr, f field, item string) error { return f.addRange(&e.minutes, item) }},
		{"hour", 0, 23, nil, func(e *Expr, f field, item string) error { return f.addRange(&e.hours, item) }},
		{"day of month", 1, 31, nil, addDay},
		{"month", 1, 12, monthName, func(e *Expr, f field, item string) error { return f.addRange(&e.months, item) }},
		{"day of week", 0, 7, weekdayName, addWeekday},
	}
}

func monthName(n int) string   { return time.Month(n).String() }
func weekdayName(n int) string { return time.Weekday(n % 7).String() }

func addDay(e *Expr, f field, item string) error {
	if item == "l" {
		e.lastDay = true
		return nil
	}
	return f.addRange(&e.days, item)
}

func addWeekday(e *Expr, f field, item string) error {
	if day, nth, ok := strings.Cut(item, "#"); ok {
		week, ok := number(nth)
		if !ok || week < 1 || week > len(e.nthWeekdays) {
			return fmt.Errorf("%q needs a week from 1 to 5 after #, as in 1#2 for the second Monday", item)
		}
		return f.addOneWeekday(&e.nthWeekdays[week-1], day)
	}
	if day, ok := strings.CutSuffix(item, "l"); ok && day != "" {
		return f.addOneWeekday(&e.lastWeekdays, day)
	}
	// Sunday is both 0 and 7, and at the end of a range it is the latter.
	if from, to, ok := strings.Cut(item, "-"); ok {
		to, step, stepped := strings.Cut(to, "/")
		first, _ := f.value(from)
		if last, err := f.value(to); err == nil && last == 0 && first > 0 {
			item = from + "-7"
			if stepped {
				item += "/" + step
			}
		}
	}
	err := f.addRange(&e.weekdays, item)
	e.weekdays |= e.weekdays >> 7
	return err
}

func (f field) addOneWeekday(s *set, text string) error {
	day, err := f.value(text)
	*s |= 1 << (day % 7)
	return err
}

// addRange adds *, N or N-M, each with an optional /STEP.
func (f field) addRange(s *set, item string) error {
	span, stepText, stepped := strings.Cut(item, "/")
	first, last, err := f.bounds(span, stepped)
	if err != nil {
		return err
	}
	step := 1
	if stepped {
		var ok bool
		if step, ok = number(stepText); !ok || step == 0 {
			return fmt.Errorf("%q needs a step of 1 or more after /, as in */5", item)
		}
	}
	for n := first; n <= last; n += step {
		*s |= 1 << n
	}
	return nil
}

func (f field) bounds(span string, stepped bool) (first, last int, err error) {
	if span == "*" {
		return f.min, f.max, nil
	}
	from, to, ranged := strings.Cut(span, "-")
	if first, err = f.value(from); err != nil {
		return 0, 0, err
	}
	switch {
	case ranged:
		last, err = f.value(to)
	case stepped:
		last = f.max
	default:
		last = first
	}
	if err == nil && last < first {
		err = fmt.Errorf("%q runs backwards; write %d-%d,%d-%d", span, first, f.max, f.min, last)
	}
	return first, last, err
}

func (f field) value(text string) (int, error) {
	switch text {
	case "":
		return 0, errors.New("a value is missing; remove the stray comma, dash or slash")
	case "?":
		return 0, errors.New(`"?" is not supported; write *`)
	}
	if n, ok := number(text); ok && f.min <= n && n <= f.max {
		return n, nil
	}
	if f.spell == nil {
		return 0, fmt.Errorf("%q is not valid; use a number from %d to %d", text, f.min, f.max)
	}
	for n := f.min; n <= f.max; n++ {
		if name := f.spell(n); strings.EqualFold(text, name) || strings.EqualFold(text, name[:3]) {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%q is not valid; use a number from %d to %d, or a name such as %s", text, f.min, f.max, f.spell(1)[:3])
}

func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 16)
	return int(n), err == nil
}
