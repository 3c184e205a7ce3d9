// Package words puts values the way that people say them, so that alerts,
// status and errors agree. It reads no clock.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Duration gives d in its two largest units, such as "5h52m" or "3d".
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	pair := func(big, small time.Duration, bigName, smallName string) string {
		s := fmt.Sprint(int64(d/big), bigName)
		if rest := d % big / small; rest > 0 {
			s += fmt.Sprint(int64(rest), smallName)
		}
		return s
	}
	switch {
	case d >= 2*day:
		return pair(day, time.Hour, "d", "h")
	case d >= time.Hour:
		return pair(time.Hour, time.Minute, "h", "m")
	case d >= time.Minute:
		return pair(time.Minute, time.Second, "m", "s")
	case d >= time.Second || d <= 0:
		return fmt.Sprint(int64(max(d, 0)/time.Second), "s")
	}
	return fmt.Sprint(d.Milliseconds(), "ms")
}

// About is Duration without the precision that an age or a wait does not need.
func About(d time.Duration) string {
	if d >= time.Minute {
		return Duration(d.Round(time.Minute))
	}
	return Duration(d.Round(time.Second))
}

// Relative gives t as seen from now: "in 4m", "now" or "26m ago".
func Relative(t, now time.Time) string {
	switch d := t.Sub(now); {
	case d >= time.Second:
		return "in " + About(d)
	case d <= -time.Second:
		return About(-d) + " ago"
	}
	return "now"
}

// Time gives t to the second, in UTC.
func Time(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Local gives t as a clock in zone shows it, with seconds only if there are any.
func Local(t time.Time, zone *time.Location) string {
	if t.Second() == 0 {
		return t.In(zone).Format("Mon 2006-01-02 15:04 MST")
	}
	return t.In(zone).Format("Mon 2006-01-02 15:04:05 MST")
}

// Count gives n with its noun: "1 run", "2 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Line gives text on one line of at most limit characters.
func Line(text string, limit int) string {
	var lines []string
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 0 {
			lines = append(lines, strings.Join(fields, " "))
		}
	}
	return Cut(strings.Join(lines, "; "), limit)
}

// Cut shortens text to at most limit characters.
func Cut(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Indent puts prefix before every line of text but the first.
func Indent(text, prefix string) string {
	return strings.ReplaceAll(text, "\n", "\n"+prefix)
}

// Visible spells out the characters that a terminal would act on or hide, so that
// what a person reads is what is there.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range strings.TrimSuffix(text, "\n") {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
