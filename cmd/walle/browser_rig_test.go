package main

import (
	"bufio"
	"context"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/testenv"
)

// browserTests holds each story by name. A file adds its own in init.
var browserTests = map[string]func(*center){}

// TestBrowser uses the Control Center as a person would, in one Chromium that can
// reach only loopback. It fails if any tab logs an error.
func TestBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Unable(t, "chromium is not on the PATH")
	}
	if err := os.Setenv(builtVar, walle); err != nil { // t.Setenv would forbid parallel subtests
		t.Fatal(err)
	}
	t.Parallel() // it mostly waits
	if !testenv.Offline(t) {
		return
	}
	browser := startBrowser(t, chromium)
	t.Run("stories", func(t *testing.T) { newCenter(browser, t).tellStories() })
	t.Run("refresh", func(t *testing.T) { tabsFollowAnUpdate(newCenter(browser, t)) })
	t.Run("login", func(t *testing.T) { loginComesAndGoes(newCenter(browser, t)) })
}

// tellStories has them take turns at one tab and server, since opening a tab costs
// more than most stories do. Each starts from an empty site.
func (c *center) tellStories() {
	t, whole := c.logIn("/budgets"), c.T
	for _, name := range slices.Sorted(maps.Keys(browserTests)) {
		passed := whole.Run(name, func(story *testing.T) {
			c.T, c.tab = story, t
			browserTests[name](c)
			c.clear()
		})
		if c.T = whole; !passed {
			c.Fatal("the tab may be in any state, so the other stories were left out")
		}
	}
}

// clear leaves only the login, with the tab on a page that asks for nothing in particular.
func (c *center) clear() {
	c.tab.goTo("/budgets?between-stories")
	c.tab.exec(`$$("#toasts button").forEach((close) => close.click())`)
	c.tab.refusals.Store(false)
	c.tab.asDesktop()
	endRuns(c.path("state"))
	names, _ := c.ledger().Names()
	for _, name := range names {
		c.await("the keeper of "+name+" to end", func() bool {
			held, _ := c.ledger().Store.Held(ledger.JobLease(name))
			return !held
		})
	}
	for _, folder := range []string{"recipes", "state", "seen"} {
		paths, _ := filepath.Glob(c.path(folder) + "/*")
		for _, path := range paths {
			if path != c.path("state/web") {
				c.check(os.RemoveAll(path))
			}
		}
	}
}

func (c *center) await(what string, ready func() bool) {
	if c.Helper(); !patiently(ready) {
		c.Fatal("gave up waiting for", what)
	}
}

// patiently asks less often as it waits, so that it does not add to a loaded machine's load.
func patiently(ready func() bool) bool {
	for began := time.Now(); !ready(); time.Sleep(min(20*time.Millisecond+time.Since(began)/4, 400*time.Millisecond)) {
		if time.Since(began) > patience {
			return false
		}
	}
	return true
}

func startBrowser(t *testing.T, path string) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		// Chromium's sandbox refuses root, which every user is inside the namespace.
		chromedp.NoSandbox,
		// With no GPU, a spinner would keep a core busy.
		chromedp.Flag("force-prefers-reduced-motion", true),
		// Each of these starts a process for every window, for a toolbar that nobody sees or a tab that never comes.
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(browser)
		free()
	})
	if err := chromedp.Do(browser); err != nil {
		t.Fatal("cannot start Chromium:", err)
	}
	return browser
}

// A center is a site, and `walle web` serving it once a tab has been opened.
type center struct {
	desk
	browser context.Context
	program string // what the server runs from
	server  *exec.Cmd
	address string
	tab     *tab // the one that stories share
}

func newCenter(browser context.Context, t *testing.T) *center {
	t.Parallel()
	c := &center{desk: desk{home: newHome(t), now: time.Now()}, browser: browser, program: walle, address: "127.0.0.1:0"}
	standIns, err := filepath.Abs("../../testdata/standins")
	c.check(err)
	c.env = []string{
		"HOME=" + c.dir, "WORK=" + c.dir, "TZ=UTC", "WALLE_STATE=" + c.path("state"), "WALLE_RECIPES=" + c.path("recipes"),
		"PATH=" + standIns + ":" + filepath.Dir(walle) + ":" + os.Getenv("PATH"),
	}
	c.check(os.Mkdir(c.path("recipes"), 0o700))
	c.check(os.Mkdir(c.path("seen"), 0o700))
	c.check(os.Symlink(c.path("seen"), c.path(".claude"))) // so that a confined stand-in can write there
	t.Cleanup(func() {
		c.stop()
		endRuns(c.path("state"))
	})
	return c
}

func (c *center) recipe(name, text string) { c.write("recipes/"+name+".yaml", text) }

func (c *center) ledger() *ledger.Ledger { return ledger.Open(c.path("state"), 0) }

// cli runs a command that must succeed, and returns what it printed.
func (c *center) cli(args ...string) string {
	c.Helper()
	return c.ago(0, args...)
}

// ago is cli with the clock set back.
func (c *center) ago(back time.Duration, args ...string) string {
	c.Helper()
	c.now = time.Now().Add(-back)
	return c.do(walle, args...)
}

// serve starts the server, at the same address as before if it has had one.
func (c *center) serve() {
	c.Helper()
	c.server = exec.Command(c.program, "web", "--listen", c.address)
	c.server.Dir, c.server.Env, c.server.Stderr = c.dir, c.env, c.Output()
	out, err := c.server.StdoutPipe()
	c.check(err)
	c.check(c.server.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	c.check(err)
	link, err := url.Parse(strings.TrimSpace(line))
	c.check(err)
	c.address = link.Host
}

func (c *center) stop() {
	if c.server != nil {
		_ = c.server.Process.Signal(syscall.SIGTERM)
		_ = c.server.Wait()
		c.server = nil
	}
}

// stranger returns a blank tab with no cookies.
func (c *center) stranger() *tab {
	c.Helper()
	if c.server == nil {
		c.serve()
	}
	return c.newTab(c.browser, chromedp.WithNewBrowserContext())
}

// logIn opens a page in a new tab, which shares nothing with the others.
func (c *center) logIn(path string) *tab {
	c.Helper()
	t := c.stranger()
	t.followLink()
	t.goTo(path)
	return t
}

func (t *tab) followLink() {
	t.c.Helper()
	t.run(chromedp.Navigate(strings.TrimSpace(t.c.cli("web", "link"))))
	t.waitLive()
}

// open takes a story's tab to its first page.
func (c *center) open(path string) *tab {
	c.Helper()
	c.tab.goTo(path)
	return c.tab
}
