// Package cron parses five-field cron expressions and finds their slots, by
// the rules of Debian cron. It reads no clock: every instant is an argument.
package cron

import (
	"errors"
	"fmt"
	"strings"
)

// Expr is a parsed expression.
type Expr struct {
	minutes, hours, days, months, weekdays set

	lastDay      bool   // L
	lastWeekdays set    // 5L
	nthWeekdays  [5]set // 1#2, indexed by the week of the month

	// Both follow from how the fields are spelled, not from what they match:
	// "*" and "1-31" differ.
	eitherDay bool // neither day field starts with *
	fixedTime bool // neither the minute nor the hour starts with *
}

// Parse reads five fields, or a nickname such as @daily.
func Parse(text string) (Expr, error) {
	if strings.HasPrefix(text, "@") {
		return parseNickname(text)
	}
	words := strings.Fields(text)
	if len(words) != 5 {
		return Expr{}, fieldCountError(len(words))
	}
	starred := func(i int) bool { return words[i][0] == '*' }
	e := Expr{fixedTime: !starred(0) && !starred(1), eitherDay: !starred(2) && !starred(4)}
	for i, f := range fields() {
		for item := range strings.SplitSeq(words[i], ",") {
			if err := f.add(&e, f, strings.ToLower(item)); err != nil {
				return Expr{}, fmt.Errorf("%s field: %w", f.name, err)
			}
		}
	}
	return e, nil
}

func parseNickname(text string) (Expr, error) {
	switch strings.ToLower(text) {
	case "@hourly":
		return Parse("0 * * * *")
	case "@daily", "@midnight":
		return Parse("0 0 * * *")
	case "@weekly":
		return Parse("0 0 * * 0")
	case "@monthly":
		return Parse("0 0 1 * *")
	case "@yearly", "@annually":
		return Parse("0 0 1 1 *")
	}
	return Expr{}, errors.New("unknown nickname; use @hourly, @daily, @weekly, @monthly, @yearly or @reboot")
}

func fieldCountError(n int) error {
	const want = "cron has five (minute, hour, day of month, month, day of week)"
	switch {
	case n < 3:
		return errors.New(`not a schedule; write five cron fields such as "0 3 * * *", a nickname such as "@daily", or "every 15m"`)
	case n < 5:
		return fmt.Errorf("found %d fields, but %s; write * for any", n, want)
	}
	return fmt.Errorf(`found %d fields, but %s; drop the seconds, year or command, or write "every 30s" for less than a minute`, n, want)
}
