package main

import (
	"errors"
	"os"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/install"
)

// installAnswers are gathered before anything is changed.
type installAnswers struct {
	url  string      // of a channel to add
	left *site.Other // state to take over
}

func askInstall(c *call, s *site.Site, was install.Record) (a installAnswers, err error) {
	if _, err := os.Stat(was.Recipes); err == nil && disk.Resolve(was.Recipes) != disk.Resolve(s.Set.Dir) {
		note("the tick is installed for %s, whose jobs would stop", was.Recipes)
		if err := c.confirm("Tick " + s.Set.Dir + " in its place?"); err != nil {
			return a, err
		}
	}
	if a.left, err = askOldState(c, s, was); err != nil {
		return a, err
	}
	a.url, err = askAlert(c, s)
	return a, err
}

func askOldState(c *call, s *site.Site, was install.Record) (*site.Other, error) {
	left, answer := s.LeftBehind(), c.String("old-state")
	if answer == "" && (left == nil || was.Recipes == s.Set.Dir) { // an earlier install has asked
		return nil, nil
	}
	if answer == "" {
		note("%s is gone, and its state knows these jobs; without it they start afresh", left.Recipes)
		var err error
		if answer, err = answerTo("Take that state, or leave it? [take/leave]", "add --old-state take, or --old-state leave"); err != nil {
			return nil, err
		}
	}
	switch answer {
	case "take":
		return left, nil
	case "leave":
		return nil, nil
	}
	return nil, site.Usagef("the old state is to take or to leave, not %q", answer)
}

func askAlert(c *call, s *site.Site) (url string, err error) {
	const hint = "add --alert URL, such as ntfy://ntfy.sh/my-topic, or --no-alerts"
	switch url = c.String("alert"); {
	case url != "" && c.Bool("no-alerts"):
		return "", site.Usagef("choose one of --alert and --no-alerts")
	case url != "" || c.Bool("no-alerts") || len(s.Set.Settings.Channels) > 0:
		return url, nil
	}
	note("there is no alert channel, so nobody would hear of a job that fails")
	if url, err = answerTo("Send alerts to which URL (ntfy://, slack://, smtp://, https://…)?", hint); err == nil && url == "" {
		err = exit{exitRefused, errors.New("nothing was changed\n  hint: " + hint)}
	}
	return url, err
}
