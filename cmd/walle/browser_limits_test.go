package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

func init() { browserTests["bounds"] = pagesStopAtTheirLimits }

// overfill gives each list one more than its page shows.
func (c *center) overfill() {
	l, now := c.ledger(), time.Now()
	record := job.Record{Name: "old", At: now, LastRun: 501, Synced: 501}
	for n := 1; n <= 501; n++ {
		past := run.Run{Job: "old", N: n, Status: run.Succeeded, StartedAt: now.Add(-time.Second), FinishedAt: now}
		record.Recent = append(record.Latest(), past)
		c.check(state.Draft(l.Store, fmt.Sprintf("runs/old/%d/run", n), past))
	}
	c.check(ledger.Update(l, "jobs/old", func(r *job.Record, _ bool) error {
		*r = record
		return nil
	}))
	for n := 1; n <= 101; n++ {
		id, other := run.ID("old", n), fmt.Sprint("other", n)
		c.check(state.Draft(l.Store, "inbox/"+id, inbox.Item{ID: id, Type: event.NeedsYou, Job: "old", Run: id, Since: now}))
		c.check(state.Draft(l.Store, "inbox/"+other, inbox.Item{ID: other, Type: event.Reminder, Since: now}))
	}
	for n := range 51 {
		c.claim(fmt.Sprint("cause ", n))
	}
	var trail strings.Builder
	for n := range 201 {
		trail.WriteString(script(`{"at": %s, "tool": "Bash", "input": %s, "decision": "approve"}`+"\n", now.Format(time.RFC3339), fmt.Sprint("echo ", n)))
	}
	c.write("state/audit/gate.log", trail.String())
}

func pagesStopAtTheirLimits(c *center) {
	c.recipe("old", "run: exit 0")
	c.overfill()
	t := c.open("/jobs/old")
	shows := func(selector string, n int) {
		c.Helper()
		t.want(script(`$$(%s).length`, selector), fmt.Sprint(n))
	}
	shows(".durations svg a", 50)
	for n := 15; n < 500; n += 100 {
		shows("#history tbody tr", n)
		t.click("Show older runs")
	}
	shows("#history tbody tr", 500)
	shows("#history footer > button", 0)
	shows(".durations svg a", 50)
	// The past day takes the rest of the timeline's width.
	t.want(`(24 / (100 / parseFloat($("#timeline .future").getAttribute("width")) - 1)).toFixed(2)`, "12.00")

	t.goTo("/recovery")
	shows("main section h2 a", 100)
	shows("#inbox li", 100)

	t.goTo("/memory")
	shows("main section.card", 50)

	t.goTo("/gate")
	shows("tbody tr", 100)
	t.click("Show more (100 left)")
	shows("tbody tr", 200)

	c.recipe("grows", "run: echo a; until [ -e go ]; do sleep 0.05; done; cat lines; until [ -e again ]; do sleep 0.05; done; echo")
	t.goTo("/jobs/grows")
	t.click("Run now")
	t.click("Watch it live")
	const kib = `$("#output pre").textContent.length / 1024`
	t.see("#output pre", "a")
	c.write("recipes/lines", strings.Repeat(strings.Repeat("x", 1023)+"\n", 512)[len("a\n"):])
	c.write("recipes/go", "")
	t.want(kib, "512")
	c.write("recipes/again", "")
	t.want(kib, "256")

	var jobs strings.Builder
	for n := range 501 {
		fmt.Fprintf(&jobs, "---\n{name: job-%d, run: exit 0}\n", n)
	}
	c.recipe("all", jobs.String())
	t.goTo("/?q=job-")
	for n := 50; n < 500; n += 200 {
		shows(".job", n)
		t.click(fmt.Sprintf("Show more (%d left)", 501-n))
	}
	shows(".job", 500)
	t.see(".more", "Search to find the other 1.")
}
