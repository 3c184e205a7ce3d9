package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// A tab is a page in the browser. All that it does first waits until it can.
type tab struct {
	c   *center
	ctx context.Context

	// refusals is set where requests are meant to fail, which Chromium logs as errors.
	refusals atomic.Bool
}

func (c *center) newTab(parent context.Context, options ...chromedp.ContextOption) *tab {
	c.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	t := &tab{c: c, ctx: ctx}
	owner := c.T // of the tab, which may outlive a story
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			if refused := m.Source == "network" || strings.HasPrefix(m.Text, "WebSocket connection"); !refused || !t.refusals.Load() {
				owner.Errorf("the console says: %s (%s)", m, m.URL)
			}
		}
	}()
	c.Cleanup(func() {
		closeTab()
		<-done
	})
	t.asDesktop()
	return t
}

// beside opens another tab with the same login.
func (t *tab) beside(path string) *tab {
	t.c.Helper()
	other := t.c.newTab(t.ctx)
	other.visit(path)
	return other
}

func (t *tab) asDesktop() { t.run(chromedp.EmulateViewport(1280, 800)) }

func (t *tab) asPhone() {
	t.run(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile))
}

func (t *tab) run(steps ...chromedp.Action[chromedp.Void]) {
	t.c.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	t.c.check(chromedp.Do(ctx, steps...))
}

// visit loads a page afresh.
func (t *tab) visit(path string) {
	t.c.Helper()
	t.run(chromedp.Navigate("http://" + t.c.address + path))
	t.waitLive()
}

// goTo goes to a page as a link would, which is much quicker than a visit.
func (t *tab) goTo(path string) {
	t.c.Helper()
	t.exec(script(`(history.pushState(null, "", %s), dispatchEvent(new Event("popstate")))`, path))
	t.waitLive()
}

func (t *tab) waitLive() {
	t.c.Helper()
	t.until(`$("#link").textContent === "Live" && !$(".skeleton")`)
}

// prelude gives expressions $ and $$, and named(), which finds a control by what it says.
const prelude = `
	const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
	const named = (text) => [...($("dialog[open]") ?? document).querySelectorAll("a, button, label, summary")]
		.find((e) => !e.ariaBusy && e.checkVisibility() && (e.ariaLabel === text || e.innerText?.trim().split("\n")[0] === text));`

// script formats JavaScript, with each argument as a literal in place of a %s.
func script(format string, args ...any) string {
	for i, arg := range args {
		literal, _ := json.Marshal(arg)
		args[i] = literal
	}
	return fmt.Sprintf(format, args...)
}

// eval returns an expression's value as text.
func (t *tab) eval(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string]("{"+prelude+"String("+expression+")}"))
}

// exec evaluates an expression once, for its effect.
func (t *tab) exec(expression string) {
	t.c.Helper()
	_, err := t.eval(expression)
	t.c.check(err)
}

// want waits for an expression to have a value. It may throw meanwhile, and the page may reload.
func (t *tab) want(expression, want string) {
	t.c.Helper()
	t.await(expression, want, func(got string) bool { return got == want })
}

// await returns the first value of an expression that is good.
func (t *tab) await(expression, want string, good func(string) bool) (got string) {
	t.c.Helper()
	var err error
	if !patiently(func() bool {
		got, err = t.eval(expression)
		return err == nil && good(got)
	}) {
		page, _ := t.eval(`location.pathname + "\n" + document.body.innerText.slice(0, 3000)`)
		t.c.Fatalf("%s\nis %q (%v), want %q, at %s", expression, got, err, want, page)
	}
	return got
}

func (t *tab) until(condition string) {
	t.c.Helper()
	t.want("Boolean("+condition+")", "true")
}

// see waits until something that a selector finds holds some text.
func (t *tab) see(selector, text string) {
	t.c.Helper()
	t.until(script(`$$(%s).some((e) => e.innerText.includes(%s))`, selector, text))
}

// aim returns the middle of a control once nothing covers it. The page may yet move
// before the mouse comes down, so a click that misses is kept from doing anything.
const aim = `(() => {
	const e = named(%s);
	e.scrollIntoView({block: "nearest", inline: "nearest"});
	const middle = () => { const box = e.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2] };
	if (!e.contains(document.elementFromPoint(...middle()))) e.scrollIntoView({block: "center", inline: "center"});
	if (!e.contains(document.elementFromPoint(...middle()))) return "";
	removeEventListener("click", window.referee, true);
	window.missed = true;
	window.referee = (click) => (missed = !e.contains(click.target)) && (click.preventDefault(), click.stopPropagation());
	addEventListener("click", referee, {capture: true, once: true});
	return middle().join(" ");
})()`

// click uses the mouse on the control with this text or label, in the open dialog if there is one.
func (t *tab) click(name string) {
	t.c.Helper()
	t.c.await("a click to land on "+name, func() bool {
		var x, y float64
		_, err := fmt.Sscan(t.await(script(aim, name), "a place", func(got string) bool { return got != "" }), &x, &y)
		t.c.check(err)
		t.run(chromedp.MouseClickXY(x, y))
		missed, _ := t.eval(`window.missed`) // a page that is gone was hit
		return missed != "true"
	})
}

// press sends keys to whatever has the focus.
func (t *tab) press(keys string) {
	t.c.Helper()
	for _, key := range keys {
		if !unicode.IsPrint(key) {
			t.run(chromedp.KeyEvent(string(key)))
			continue
		}
		// KeyEvent sends a character apart from its key, so that a page could not prevent it.
		down := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(key), Text: string(key)}
		_, err := chromedp.Call(t.ctx, input.DispatchKeyEvent, down)
		t.c.check(err)
	}
}

// fill enters text into a field, all at once.
func (t *tab) fill(selector, text string) {
	t.c.Helper()
	t.until(script(`($(%[1]s).focus(), document.activeElement === $(%[1]s))`, selector))
	_, err := chromedp.Call(t.ctx, input.InsertText, input.InsertTextParams{Text: text})
	t.c.check(err)
}

// fits checks that the page does not scroll sideways, and that no box cuts off what it holds.
func (t *tab) fits() {
	t.c.Helper()
	t.want(`Math.max(innerWidth, document.documentElement.scrollWidth)`, "390")
	t.want(`$$(".card, dialog").filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.innerText.slice(0, 40))`, "")
}
