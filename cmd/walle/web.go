package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/web"
)

func webCommand() command {
	return command{
		name: "web", summary: "serve the Control Center, its API and inbound webhooks", example: "walle web",
		about: "It prints a link that logs you in. It schedules nothing, and runs that it starts outlive it.\n" +
			"When walle's binary is replaced, it restarts into the new one.",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Value: web.DefaultListen, Usage: "the `ADDR` to listen on (default: " + web.DefaultListen + ")"},
			&cli.StringFlag{Name: "public-url", Usage: "the `URL` at which a reverse proxy shows it, such as https://walle.example.com"},
			&cli.BoolFlag{Name: web.CheckFlag, Usage: "only check the flags and the recipe folder"},
		},
		run: serveWeb,
		subs: []command{
			{name: "link", summary: "print a link that logs in once, within an hour", example: "walle web link", run: printLogin(func(_ *call, l web.Logins) (string, error) {
				return l.Link()
			})},
			{
				name: "token", summary: "print a bearer token for the API, good for a day", example: "walle web token --name dashboard",
				flags: []cli.Flag{&cli.StringFlag{Name: "name", Usage: "make it last until the next token of this `NAME`"}},
				run:   printLogin(func(c *call, l web.Logins) (string, error) { return l.Token(c.String("name")) }),
			},
			{name: "logout", summary: "end every link, login and token", example: "walle web logout", run: printLogin(func(_ *call, l web.Logins) (string, error) {
				return "every link, login and token has ended", l.RevokeAll()
			})},
		},
	}
}

func serveWeb(c *call) (err error) {
	source := &site.Source{}
	config := web.Config{Source: source, Listen: c.String("listen"), Version: currentVersion(), Note: note}
	if config.Public, err = web.ParsePublic(c.String("public-url")); err != nil {
		return err
	}
	if source.Clock, err = c.clock(); err != nil {
		return err
	}
	if source.Recipes, source.State, err = c.folders(); err != nil {
		return err
	}
	if _, _, err := source.Open(); err != nil {
		return err
	}
	if c.Bool(web.CheckFlag) {
		_, err := fmt.Println(web.CheckAnswer)
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	return web.Run(ctx, config, func(link string) {
		note("serving %s; this link logs in once, and `walle web link` prints another", source.Recipes)
		fmt.Println(link)
	})
}

func printLogin(get func(*call, web.Logins) (string, error)) func(*call) error {
	return func(c *call) error {
		_, state, err := c.folders()
		if err != nil {
			return err
		}
		text, err := get(c, web.LoginsOf(state))
		if err == nil {
			_, err = fmt.Println(text)
		}
		return err
	}
}
