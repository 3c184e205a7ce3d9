package main

import (
	"os"

	"github.com/chromedp/chromedp"
)

// update puts a new copy of the binary in the server's place. Another process
// writes it, since a file that any of our children has open cannot be run.
func (c *center) update() {
	c.program = c.path("walle")
	c.do("cp", walle, c.path("walle.new"))
	c.check(os.Rename(c.path("walle.new"), c.program))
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

// An idle tab reloads. A focused field, an open dialog and an unsaved draft each hold
// one back. Each has a login of its own, so only the last hears from another tab.
func tabsFollowAnUpdate(c *center) {
	c.recipe("ship", "kind: Automation\nrun: exit 0")
	c.update()
	idle, phone, asking, drafting := c.logIn("/budgets"), c.logIn("/"), c.logIn("/jobs/ship"), c.logIn("/studio/ship")
	phone.asPhone()
	phone.fill("[type=search]", "sh")
	asking.click("Accept…")
	asking.see("dialog", "Accept ship")
	drafting.retype("description", "not yet saved")
	drafting.exec(`document.activeElement.blur()`)
	second := asking.beside("/recovery")
	second.exec(`window.WebSocket = class {}`) // so that it cannot reconnect
	for _, t := range []*tab{idle, phone, asking, drafting, second} {
		t.mark()
	}
	c.update()

	idle.wantReloaded()
	idle.see("h1", "Budgets")
	second.wantReloaded()
	asking.wantBanner()
	asking.until(`$("dialog").open`)
	drafting.wantBanner()
	drafting.want(`$("#field-description").value`, "not yet saved")
	phone.wantBanner()
	phone.press("ip")
	phone.want(`document.activeElement.value`, "ship")
	phone.exec(`scrollTo(0, 200)`)
	phone.until(`$("#update").offsetHeight <= 48 && $("#update").getBoundingClientRect().top === 0`)
	phone.fits()

	// The banner stays, from page to page, until a person reloads.
	phone.click("Budgets")
	phone.see("h1", "Budgets")
	phone.wantBanner()
	phone.click("Reload now")
	phone.wantReloaded()
}

// Without a login a page says how to get one. With one it outlasts a restart, which prompts nothing.
func loginComesAndGoes(c *center) {
	c.recipe("alpha", "run: exit 0")
	t := c.stranger()
	t.refusals.Store(true)
	t.run(chromedp.Navigate("http://" + c.address + "/recovery"))
	t.see("main", "walle web link")
	t.followLink()
	t.want(`location.hash`, "")

	t.mark()
	c.stop()
	t.see("#banners", "Disconnected")
	t.see(".job", "alpha")
	c.recipe("beta", "run: exit 0")
	c.serve()
	t.waitLive()
	t.see(".job", "beta")
	t.want(`[window.marked, $("#banners").innerText]`, "true,")

	t.goTo("/jobs/nobody")
	t.see("main", "Not found")
	t.click("Log out")
	t.see("main", "You are not logged in")
}
