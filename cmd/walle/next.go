package main

import (
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

const maxTimes = 10_000

type upcoming struct {
	Schedule string      `json:"schedule"`
	Timezone string      `json:"timezone"`
	Times    []view.Time `json:"times"`
}

func nextCommand() command {
	return command{
		name: "next", args: "NAME|EXPR", summary: "show when a job's schedule, or any schedule, next falls due", json: true,
		about:   "A job's times include its jitter. They take no account of its breaker; `walle status` does.",
		example: `walle next "30 2 * * MON-FRI" -n 3 --timezone Europe/Berlin`,
		flags: []cli.Flag{
			&cli.IntFlag{Name: "n", Value: 5, Usage: "show `N` times, up to 10,000 (default: 5)"},
			&cli.StringFlag{Name: "timezone", Usage: "the IANA `ZONE` to read an expression in, or to show a job's times in"},
		},
		run: next,
	}
}

func next(c *call) error {
	n := c.Int("n")
	if n < 1 || n > maxTimes {
		return site.Usagef("-n must be from 1 to %d", maxTimes)
	}
	clock, err := c.clock()
	if err != nil {
		return err
	}
	now := clock.Now()
	schedule, times, err := upcomingTimes(c, n, now)
	if err != nil {
		return err
	}
	zone := schedule.Zone()
	if name := c.String("timezone"); name != "" {
		if zone, err = time.LoadLocation(name); err != nil {
			return site.Usagef("--timezone: %w", err)
		}
	}
	v := upcoming{schedule.String(), schedule.Zone().String(), []view.Time{}}
	for _, at := range times {
		v.Times = append(v.Times, view.Time{Time: at})
	}
	return show(c, v, func(p *page) {
		if schedule.AtBoot() {
			p.line("at the first tick after this machine next boots")
		}
		var t table
		for _, at := range times {
			t.row(words.Local(at, zone), words.Time(at), words.Relative(at, now))
		}
		t.write(p)
	})
}

func upcomingTimes(c *call, n int, now time.Time) (spec.Schedule, []time.Time, error) {
	if strings.ContainsAny(c.arg(), " *") || strings.HasPrefix(c.arg(), "@") {
		schedule, err := spec.ParseSchedule(c.arg(), c.String("timezone"))
		if err != nil {
			return schedule, nil, site.Usagef("%w", err)
		}
		if schedule.AtBoot() {
			return schedule, nil, nil
		}
		schedule = schedule.From(now.Truncate(time.Second))
		times := []time.Time{schedule.Next(now)}
		for len(times) < n {
			times = append(times, schedule.Next(times[len(times)-1]))
		}
		return schedule, times, nil
	}
	s, err := c.site()
	if err != nil {
		return spec.Schedule{}, nil, err
	}
	j, err := s.Job(c.arg())
	if err != nil {
		return spec.Schedule{}, nil, err
	}
	if j.Schedule.IsZero() {
		return j.Schedule, nil, site.Usagef("%s has no schedule\n  hint: `walle status %[1]s` says what starts it", j.Name)
	}
	r, _, err := s.Peek(ledger.About(j))
	return j.Schedule, r.Slots.Upcoming(j, s.JitterSeed(), n, now), err
}
