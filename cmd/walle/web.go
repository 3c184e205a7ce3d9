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
			{name: "link", summary: "print a link that logs in once, within an hour", example: "walle web link", json: true, run: onLogins(printLink)},
			{
				name: "token", summary: "print a bearer token for the API, good for a day", example: "walle web token --name dashboard",
				flags: []cli.Flag{&cli.StringFlag{Name: "name", Usage: "make it last until the next token of this `NAME`"}},
				json:  true, run: onLogins(printToken),
			},
			{name: "logout", summary: "end every link, login and token", example: "walle web logout", run: onLogins(logOut)},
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

func onLogins(run func(*call, web.Logins) error) func(*call) error {
	return func(c *call) error {
		_, state, err := c.folders()
		if err != nil {
			return err
		}
		return run(c, web.LoginsOf(state))
	}
}

func printLink(c *call, l web.Logins) error {
	v, err := l.Link()
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) { p.line("%s", v.URL) })
}

func printToken(c *call, l web.Logins) error {
	v, err := l.Token(c.String("name"))
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) { p.line("%s", v.Token) })
}

func logOut(_ *call, l web.Logins) error {
	err := l.RevokeAll()
	if err == nil {
		_, err = fmt.Println("every link, login and token has ended")
	}
	return err
}
