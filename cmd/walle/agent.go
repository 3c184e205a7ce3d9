package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/control"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state/live"
)

func agentCommand() command {
	return command{
		name: "agent", summary: "give a model a task or a question, and steer a run", example: `walle agent ask --models claude/haiku "Say hello"`,
		subs: []command{
			spawnCommand(), askCommand(),
			{name: "providers", summary: "show each route's circuit, last error and next probe", example: "walle agent providers", json: true, run: onSiteOrNone(listProviders)},
			{name: "checkpoint", args: "NOTE…", summary: "from inside a run, leave a note for whoever takes over", example: `walle agent checkpoint "the schema is migrated"`, run: checkpoint},
			signalCommand("pause", live.Pause, "hold a run at its next tool call or phase; its wall clock goes on"),
			signalCommand("resume", live.Resume, "let a paused run go on"),
			steerCommand(),
		},
	}
}

func modelsFlag() cli.Flag {
	return &cli.StringFlag{Name: "models", Usage: "the `ROUTES` to try, as provider/model, with commas between (default: those in Settings' defaults)"}
}

func (c *call) models() []string {
	var routes []string
	for route := range strings.SplitSeq(c.String("models"), ",") {
		if route = strings.TrimSpace(route); route != "" {
			routes = append(routes, route)
		}
	}
	return routes
}

func listProviders(c *call, s *site.Site) error {
	v, err := view.ProvidersOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		var t table
		t.row("ROUTE", "TYPE", "CIRCUIT", "NEXT PROBE", "LAST ERROR")
		for _, r := range v.Routes {
			probe, cause := "–", ""
			if r.Class != nil {
				probe, cause = words.Relative(r.NextProbeAt.Time, s.Clock.Now()), string(*r.Class)+": "+words.Line(view.Or(r.LastError), 100)
			}
			t.row(r.Route, string(r.Type), r.Circuit, probe, cause)
		}
		t.write(p)
	}))
}

func checkpoint(c *call) error {
	_, err := askKeeper(worker.Request{Note: strings.Join(c.args(), " ")})
	return err
}

// askKeeper puts a request to the keeper of the run that this process is part of.
func askKeeper(r worker.Request) (worker.Reply, error) {
	socket := os.Getenv(control.Var)
	if socket == "" {
		return worker.Reply{}, site.Usagef("this works only inside an agent's run, where %s is set", control.Var)
	}
	reply, err := control.Ask[worker.Reply](socket, r)
	if err == nil && !reply.Allow {
		err = fmt.Errorf("refused: %s", reply.Reason)
	}
	return reply, err
}

func signalCommand(name string, kind live.Kind, summary string) command {
	return command{
		name: name, args: "NAME|RUN", summary: summary, example: "walle agent " + name + " nightly-deps", json: true,
		run: onSiteOrNone(func(c *call, s *site.Site) error {
			return send(c, s, live.Command{Kind: kind}, "has been told to "+name)
		}),
	}
}

func steerCommand() command {
	return command{
		name: "steer", args: "NAME|RUN TEXT…", summary: "tell a running agent something, at its next tool call or phase", json: true,
		example: `walle agent steer nightly-deps "leave the v2 modules alone"`,
		flags:   []cli.Flag{&cli.BoolFlag{Name: "follow-up", Usage: "wait until it has finished its prompt, and give this as a further one"}},
		run: onSiteOrNone(func(c *call, s *site.Site) error {
			text := strings.Join(c.args()[1:], " ")
			if c.Bool("follow-up") {
				return send(c, s, live.Command{Kind: live.FollowUp, Text: text}, "gets this when it has finished its prompt")
			}
			return send(c, s, live.Command{Kind: live.Steer, Text: text}, "gets this at its next tool call or phase")
		}),
	}
}

func send(c *call, s *site.Site, command live.Command, done string) error {
	id, err := action.Send(s, c.arg(), command)
	if err != nil {
		return err
	}
	return show(c, view.Signalled{Run: id, Sent: command.Kind}, func(p *page) { p.line("%s %s", id, done) })
}
