package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func init() {
	browserTests["overview"] = overviewPutsNeedsFirst
	browserTests["reasons"] = rowsSayWhyTheyAreThere
	browserTests["job"] = jobPageActs
	browserTests["keyboard"] = keyboardIsEnough
	browserTests["thousand"] = thousandJobsStayUsable
}

const (
	flakyRecipe = "schedule: every 1m\nbreaker: {failures: 1}\nrun: test -e up || { echo connection refused >&2; exit 1; }"
	listed      = `$$(".jobs .group, .job").map((e) => e.dataset.job ?? e.firstChild.data).join("|")`
)

// The overview goes by urgency, and follows a heal without disturbing a search.
func overviewPutsNeedsFirst(c *center) {
	t := c.open("/")
	t.see("main", "No recipes yet")
	c.recipe("backup", "schedule: every 1m\nrun: exit 0")
	c.recipe("flaky", flakyRecipe)
	c.recipe("photos", "schedule: every 1m\nrequires: {files: [token]}\nrun: exit 0")
	c.ago(2*time.Hour, "tick")
	c.ago(30*time.Minute, "tick")
	t.want(listed, "Needs you|photos|Recovering, no action needed|flaky|Healthy|backup")
	t.see("h1", "1 job needs you")
	t.see("[data-job=flaky]", "connection refused")
	t.see("[data-job=flaky]", "probe 2/3 in ")
	t.see(".connected", "Ticks have stopped")
	t.want(`$$("#timeline a.bad").map((a) => a.getAttribute("href"))`, "/runs/flaky.1,/runs/flaky.2")

	t.fill("[type=search]", "fla")
	t.want(listed, "Recovering, no action needed|flaky")
	c.recipe("flaky", "schedule: every 1m\nbreaker: {failures: 1}\nrun: exit 0")
	c.cli("tick")
	t.see("#toasts", "flaky healed itself")
	t.want(listed, "Healthy|flaky")
	t.see(".connected", "Ticks are coming")
	t.want(`[document.activeElement.value, document.activeElement.selectionStart]`, "fla,3")

	t.press("x")
	t.click("Clear filters")
	t.click("Needs you")
	t.want(listed, "Needs you|photos")
	t.click("Recheck photos")
	t.see("#toasts", "photos still needs setup")
	c.write("recipes/token", "")
	t.click("Recheck photos")
	t.see("h1", "Nothing needs you")
}

// A row says what its chip cannot: what waits in the inbox, or that the job has never worked.
func rowsSayWhyTheyAreThere(c *center) {
	const asks = "schedule: every 1m\nif_interrupted: ask\ntimeout: 1s\nrun: test -e up || sleep 60"
	c.recipe("mended", asks)
	c.recipe("parked", asks)
	c.recipe("never", "schedule: every 1m\nrun: echo no route; exit 1")
	c.recipe("lapsed", "schedule: every 1m\nrun: echo no route; test ! -e up")
	c.ago(2*time.Hour, "tick")
	c.ago(time.Hour, "tick")
	c.cli("disable", "parked")
	c.write("recipes/up", "")
	c.cli("tick")
	t := c.open("/")
	t.want(listed, "Needs you|mended|parked|Recovering, no action needed|lapsed|never")
	t.see("[data-job=parked] .state", "Disabled")
	t.see("[data-job=parked] .note", "in the inbox, with 1 more: ")
	t.see("[data-job=mended] .note", "run mended.1 may have done part of its work")
	t.see("[data-job=mended] .state", "Healthy")
	t.want(`$("[data-job=never] .note").textContent`, "has never succeeded: exit code 1: no route")
	t.want(`$("[data-job=lapsed] .note").textContent`, "exit code 1: no route")
	t.fill("[type=search]", "part of its work")
	t.want(listed, "Needs you|mended|parked")
}

// A job's page says why, and accepts, runs, probes, disables and enables it.
func jobPageActs(c *center) {
	c.recipe("ship", "kind: Automation\n"+strings.Replace(flakyRecipe, "1m", "2h", 1))
	t := c.open("/jobs/ship")
	t.see("#why", "It does not run until you accept it")
	t.click("Accept…")
	t.see("dialog", "test -e up")

	// Only the terms that were shown can be accepted.
	t.refusals.Store(true)
	c.recipe("ship", c.read("recipes/ship.yaml")+"; echo shipped")
	t.click("Accept these terms")
	t.see("dialog [role=alert]", "changed")
	t.click("Close")
	t.click("Accept…")
	t.see("dialog", "echo shipped")
	t.click("Accept these terms")

	t.click("Run now")
	t.see("#history", "Failed")
	t.see("#why", "connection refused")
	c.write("recipes/up", "")
	t.click("Probe now")
	t.see("#history", "Succeeded")
	t.want(`$$(".durations a").map((a) => a.getAttribute("href"))`, "/runs/ship.2,/runs/ship.1")
	t.click("Disable")
	t.see("#why", "A person disabled it")
	c.wantText("status", c.cli("status", "ship"), "disabled")
	t.click("Enable")
	t.until(`named("Disable")`)
}

// Skipping to the content, searching, opening a job and running it need no mouse.
func keyboardIsEnough(c *center) {
	c.recipe("alpha", "run: exit 0")
	c.recipe("beta", "run: exit 0")
	t := c.open("/")
	t.visit("/") // for the focus as a page first has it
	const focused = `(document.activeElement.ariaLabel ?? document.activeElement.textContent)`
	t.press(kb.Tab)
	t.want(focused, "Skip to content")
	t.until(`document.activeElement.getBoundingClientRect().top >= 0`)
	t.press(kb.Enter)
	t.want(`document.activeElement.id`, "main")

	t.press("/bet")
	t.want(`$("[type=search]").value`, "bet")
	t.want(listed, "Healthy|beta")
	t.press(kb.Tab + kb.Tab)
	t.want(focused, "beta")
	t.want(`getComputedStyle(document.activeElement).outlineStyle`, "solid")

	// The link keeps the focus as its job moves to another group.
	c.cli("disable", "beta")
	t.want(listed, "Switched off|beta")
	c.cli("enable", "beta")
	t.want(listed, "Healthy|beta")
	t.press(kb.Enter)
	t.see("h1", "beta")
	t.press(kb.Tab + kb.Tab)
	t.want(focused, "Run now")
	t.press(kb.Enter)
	t.see("#history", "Succeeded")
	t.exec(`history.back()`)
	t.want(`$("[type=search]").value`, "bet")
}

// With 1,000 jobs the list shows a part, search finds any, and an update leaves the scroll alone.
func thousandJobsStayUsable(c *center) {
	var all strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&all, "---\n{name: job-%03d, schedule: 0 3 1 1 *, run: exit 0}\n", i)
	}
	c.recipe("all", all.String())
	t := c.open("/")
	t.see(".jobs .group", "1,000")
	t.want(`$$(".job").length`, "50")
	t.click("Show more (950 left)")
	t.want(`$$(".job").length`, "250")

	t.exec(`(document.activeElement.blur(), scrollTo(0, 3000))`)
	c.cli("disable", "job-999")
	t.see("[data-job=job-999]", "Disabled")
	t.want(`scrollY`, "3000")

	t.fill("[type=search]", "job-742")
	t.want(listed, "Healthy|job-742")
	t.click("Permissions")
	t.see("summary", "988 more")
}
