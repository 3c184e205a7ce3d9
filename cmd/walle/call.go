package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// A call is one use of a command.
type call struct{ *cli.Context }

func (c *call) arg() string    { return c.Args().First() }
func (c *call) args() []string { return c.Args().Slice() }

func (c *call) clock() (clock.Clock, error) {
	if c.String("now") == "" {
		return 0, nil
	}
	now, err := time.Parse(time.RFC3339, c.String("now"))
	if err != nil {
		return 0, site.Usagef("--now: %q is not an RFC 3339 time\n  hint: write it like 2027-01-04T03:00:00Z", c.String("now"))
	}
	return clock.StartingAt(now), nil
}

func (c *call) folders() (recipes, state string, err error) {
	if recipes, err = site.RecipeFolder(c.String("recipes")); err != nil {
		return "", "", err
	}
	state, err = site.StateFolder(c.String("state"), recipes)
	return recipes, state, err
}

// onSite adapts a command that works on a loaded site.
func onSite(run func(*call, *site.Site) error) func(*call) error { return onSiteAsItIs(inReach(run)) }

// onSiteAsItIs is onSite for a command that has a use while a fleet's state cannot be read.
func onSiteAsItIs(run func(*call, *site.Site) error) func(*call) error { return on((*call).site, run) }

// onSiteOrNone is onSite for a command that needs no recipe folder.
func onSiteOrNone(run func(*call, *site.Site) error) func(*call) error {
	return onHost(inReach(run))
}

// onHost is onSiteOrNone for a command that reads nothing that a fleet shares.
func onHost(run func(*call, *site.Site) error) func(*call) error { return on((*call).siteOrNone, run) }

func inReach(run func(*call, *site.Site) error) func(*call, *site.Site) error {
	return func(c *call, s *site.Site) error {
		err := s.Reach()
		if err == nil {
			return run(c, s)
		}
		for _, kept := range view.UnpublishedOf(s) {
			note("this host keeps the result of run %s until etcd takes it: %s", kept.Run, kept.Summary)
		}
		return err
	}
}

func on(open func(*call) (*site.Site, error), run func(*call, *site.Site) error) func(*call) error {
	return func(c *call) error {
		s, err := open(c)
		if err != nil {
			return err
		}
		return run(c, s)
	}
}

func (c *call) site() (*site.Site, error) { return c.open(site.Open) }

func (c *call) siteOrNone() (*site.Site, error) {
	if c.String("recipes") != "" { // a folder that was named must be there
		return c.site()
	}
	return c.open(site.OpenOrEmpty)
}

func (c *call) open(open func(recipes, state string, now clock.Clock) (*site.Site, error)) (*site.Site, error) {
	now, err := c.clock()
	if err != nil {
		return nil, err
	}
	recipes, state, err := c.folders()
	if err != nil {
		return nil, err
	}
	return open(recipes, state, now)
}

// show prints a result: as JSON if that was asked for, and otherwise as text.
func show[V any](c *call, v V, text func(*page)) error {
	if c.Bool("json") {
		return printJSON(v)
	}
	p := newPage(os.Stdout)
	text(p)
	return p.Flush()
}

func printJSON(v any) error {
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(v)
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask first"}
}

// confirm asks a person at a terminal, unless --yes was given. Anywhere else it refuses.
func (c *call) confirm(question string) error {
	if c.Bool("yes") {
		return nil
	}
	answer, err := answerTo(question+" [y/N]", "add --yes")
	if answer = strings.ToLower(answer); err == nil && answer != "y" && answer != "yes" {
		return exit{exitRefused, errors.New("nothing was changed")}
	}
	return err
}

// answerTo returns what a person at a terminal answers. Anywhere else it refuses, with a hint.
func answerTo(question, hint string) (string, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", exit{exitRefused, errors.New("nothing was changed: there is no terminal to ask on\n  hint: " + hint)}
	}
	fmt.Fprint(os.Stderr, question, " ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(answer), nil
}

// interruptible returns a context that the first INT or TERM ends. A second kills walle.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, "walle: "+format+"\n", args...) }
