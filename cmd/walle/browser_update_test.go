package main

import "github.com/walle/walle/internal/mockfeed"

func init() { browserTests["update"] = checkForUpdates }

func checkForUpdates(c *center) {
	feed := mockfeed.New(c.T)
	feed.Publish("1.1.0", nil)
	c.recipe("settings", feed.Settings())
	t := c.open("/")
	t.see("#release", "not checked for updates")
	t.click("Check for updates")
	t.see("#release", "1.1.0")

	feed.Put(mockfeed.List, nil)
	t.refusals.Store(true)
	t.click("Check for updates")
	t.see("#release", "404 Not Found")
}
