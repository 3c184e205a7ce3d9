package spec

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
)

// ParseDuration reads a duration as people write it: "90s", "15 min", "1h30m",
// "1.5h", "2d" or "1 week", in any case. A day is 24 hours. It refuses a bare
// number, a negative, and months and years, whose length varies.
func ParseDuration(s string) (time.Duration, error) {
	d, err := sumTerms(s)
	if err != nil {
		return 0, fmt.Errorf("duration %q: %w", s, err)
	}
	return d, nil
}

func sumTerms(s string) (time.Duration, error) {
	rest := strings.TrimSpace(s)
	if strings.HasPrefix(rest, "-") {
		return 0, errors.New("it cannot be negative; remove the minus sign")
	}
	var total time.Duration
	for first := true; first || rest != ""; first = false {
		var number, unit string
		number, rest = cutRun(rest, func(r rune) bool { return r == '.' || '0' <= r && r <= '9' })
		unit, rest = cutRun(rest, unicode.IsLetter)
		// After another term, as in 1H30M, an M can only be minutes.
		if unit == "M" && first && number != "" {
			return 0, fmt.Errorf("a capital M is ambiguous (minutes or months); write %sm for minutes, or days such as 30d", number)
		}
		term, err := durationTerm(number, strings.ToLower(unit), rest)
		if err != nil {
			return 0, err
		}
		if total += term; total < 0 {
			return 0, durationOverflow()
		}
	}
	return total, nil
}

// cutRun splits off the leading runes that match, and drops the space after them.
func cutRun(s string, match func(rune) bool) (run, rest string) {
	rest = strings.TrimLeftFunc(s, match)
	return s[:len(s)-len(rest)], strings.TrimSpace(rest)
}

func durationTerm(number, unit, rest string) (time.Duration, error) {
	if strings.Trim(number, ".") == "" || strings.Count(number, ".") > 1 || unit == "" && rest != "" {
		return 0, errors.New("write a number and a unit, such as 90s, 15m, 1h30m or 2d")
	}
	if unit == "" {
		return 0, fmt.Errorf("%[1]s needs a unit; write %[1]ss, %[1]sm, %[1]sh or %[1]sd", number)
	}
	base, times, err := durationUnit(unit)
	if err != nil {
		return 0, err
	}
	d, err := time.ParseDuration(number + base)
	if err != nil || d > math.MaxInt64/times {
		return 0, durationOverflow()
	}
	return d * times, nil
}

// durationUnit gives a unit as a multiple of one that package time knows.
func durationUnit(unit string) (base string, times time.Duration, err error) {
	switch unit {
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return "ms", 1, nil
	case "s", "sec", "secs", "second", "seconds":
		return "s", 1, nil
	case "m", "min", "mins", "minute", "minutes":
		return "m", 1, nil
	case "h", "hr", "hrs", "hour", "hours":
		return "h", 1, nil
	case "d", "day", "days":
		return "h", 24, nil
	case "w", "wk", "wks", "week", "weeks":
		return "h", 7 * 24, nil
	case "mo", "mon", "month", "months":
		return "", 0, errors.New("a month is ambiguous, as its length varies; write days such as 30d, or @monthly for a schedule")
	case "y", "yr", "yrs", "year", "years":
		return "", 0, errors.New("a year is ambiguous, as its length varies; write days such as 365d, or @yearly for a schedule")
	}
	return "", 0, fmt.Errorf("unknown unit %q; use s, m, h, d or w", unit)
}

func durationOverflow() error {
	return errors.New("it is too long; keep it under 292 years")
}
