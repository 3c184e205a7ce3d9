package main

import (
	"os"
	"strings"

	"github.com/chromedp/chromedp"
)

func init() {
	browserTests["refresh/idle"] = idleTabReloads
	browserTests["refresh/busy"] = busyTabsShowABanner
	browserTests["refresh/second-tab"] = secondTabIsTold
	browserTests["refresh/phone"] = phoneGetsACompactBanner
	browserTests["refresh/restart"] = restartPromptsNothing
	browserTests["login"] = loginComesAndGoes
}

// update puts a new copy of the binary in the server's place. Another process
// writes it, since a file that any of our children has open cannot be run.
func (c *center) update() {
	c.program = c.path("walle")
	c.do("cp", walle, c.path("walle.new"))
	c.check(os.Rename(c.path("walle.new"), c.program))
}

// updatable opens a page on a server that can be updated.
func (c *center) updatable(path string) *tab {
	if c.server == nil {
		c.update()
	}
	t := c.open(path)
	t.mark()
	return t
}

// mark leaves a sign that only a reload removes, and expects the server to go away.
func (t *tab) mark() {
	t.refusals.Store(true)
	t.exec(`window.marked = true`)
}

func (t *tab) wantReloaded() {
	t.c.Helper()
	t.until(`!window.marked && $("h1") && !$("#update")`)
}

func (t *tab) wantBanner() {
	t.c.Helper()
	t.see("#update", "walle was updated")
	t.until(`window.marked`)
}

func idleTabReloads(c *center) {
	t := c.updatable("/budgets")
	c.update()
	t.wantReloaded()
	t.see("h1", "Budgets")
}

// A focused field, an open dialog and an unsaved draft each hold a tab back.
func busyTabsShowABanner(c *center) {
	c.recipe("ship", "kind: Automation\nrun: exit 0")
	c.recipe("deps", "{kind: Automation, prompt: Work., models: [claude/hang]}")
	c.cli("accept", "deps", "--yes")
	typing, asking, drafting := c.updatable("/"), c.updatable("/jobs/ship"), c.updatable("/jobs/deps")
	typing.fill("[type=search]", "sh")
	asking.click("Accept…")
	asking.see("dialog", "Accept ship")
	drafting.click("Run now")
	drafting.click("Steer")
	drafting.fill("#steer", "not yet sent")
	drafting.exec(`document.activeElement.blur()`)
	c.update()

	asking.wantBanner()
	asking.until(`$("dialog").open`)
	drafting.wantBanner()
	drafting.want(`$("#steer").value`, "not yet sent")
	typing.wantBanner()
	typing.press("ip")
	typing.want(`document.activeElement.value`, "ship")

	// The banner stays, from page to page, until a person reloads.
	typing.click("Budgets")
	typing.see("h1", "Budgets")
	typing.wantBanner()
	typing.click("Reload now")
	typing.wantReloaded()
}

// A tab that cannot reconnect hears of the update from another.
func secondTabIsTold(c *center) {
	c.recipe("alpha", "run: exit 0")
	first := c.updatable("/")
	first.fill("[type=search]", "a")
	second := first.beside("/recovery")
	second.mark()
	second.exec(`window.WebSocket = class {}`)
	c.update()
	first.wantBanner()
	second.wantReloaded()
}

func phoneGetsACompactBanner(c *center) {
	c.recipe("alpha", "run: exit 0")
	t := c.updatable("/")
	t.asPhone()
	t.fill("[type=search]", "al")
	c.update()
	t.wantBanner()
	t.want(`document.activeElement.value`, "al")
	t.exec(`scrollTo(0, 200)`)
	t.until(`$("#update").offsetHeight <= 48 && $("#update").getBoundingClientRect().top === 0`)
	t.fits()
}

func restartPromptsNothing(c *center) {
	c.recipe("alpha", "run: exit 0")
	t := c.open("/")
	t.mark()
	c.stop()
	t.see("#banners", "Disconnected")
	t.see(".job", "alpha")
	c.recipe("beta", "run: exit 0")
	c.serve()
	t.waitLive()
	t.see(".job", "beta")
	t.want(`[window.marked, $("#banners").innerText]`, "true,")
}

// Without a login a page says how to get one, and with one it says what it cannot find.
func loginComesAndGoes(c *center) {
	t := c.stranger()
	t.refusals.Store(true)
	t.run(chromedp.Navigate("http://" + c.address + "/recovery"))
	t.see("main", "walle web link")
	t.run(chromedp.Navigate(strings.TrimSpace(c.cli("web", "link"))))
	t.waitLive()
	t.want(`location.hash`, "")
	t.visit("/jobs/nobody")
	t.see("main", "Not found")
	t.click("Log out")
	t.see("main", "You are not logged in")
}
