package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/internal/name"
)

const tagline = "walle is cron that heals."

// groups returns every command, in the order that help shows them.
func groups() []group {
	return []group{
		{"Set up", []command{initCommand(), importCommand(), installCommand(), uninstallCommand(), validateCommand(), schemaCommand(), nextCommand(), acceptCommand(), packCommand(), fleetCommand(), updateCommand(), completionCommand(), manCommand()}},
		{"Run", []command{tickCommand(), runCommand(), probeCommand(), enableCommand(), disableCommand(), triggerCommand(), cancelCommand()}},
		{"Look", []command{statusCommand(), runsCommand(), logsCommand(), activityCommand(), reportCommand(), webCommand()}},
		{"Recover", []command{inboxCommand(), recoveryCommand(), reconcileCommand("reconcile"), doctorCommand(), resilienceCommand()}},
		{"Agents", []command{agentCommand(), fixCommand(), memoryCommand(), gateCommand()}},
	}
}

type group struct {
	name     string
	commands []command
}

// A command is described once, for parsing, help, completion and the reference.
type command struct {
	name    string
	args    string // as help shows them: NAME is required, [NAME] optional, and … repeats
	summary string
	about   string
	example string
	flags   []cli.Flag
	bare    []string // flags that also work with no value
	json    bool     // it takes --json
	run     func(*call) error
	subs    []command
}

// newApp holds only the command that was named, which spares every start the others' flags.
func newApp(c command) *cli.App {
	return &cli.App{
		Name: "walle", Usage: tagline, Commands: []*cli.Command{c.cli("walle")},
		HideHelp: true, HideVersion: true, Writer: io.Discard, ExitErrHandler: func(*cli.Context, error) {},
	}
}

func allCommands() []command {
	var all []command
	for _, g := range groups() {
		all = append(all, g.commands...)
	}
	return all
}

func (c command) cli(parent string) *cli.Command {
	path := parent + " " + c.name
	cmd := &cli.Command{
		Name: c.name, Usage: c.summary, Flags: c.allFlags(), HideHelp: true,
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			return site.Usagef("%w\n  hint: see `%s --help`", err, path)
		},
		Action: func(ctx *cli.Context) error {
			if err := c.checkArgs(path, ctx.Args().Slice()); err != nil {
				return err
			}
			return c.run(&call{ctx})
		},
	}
	for _, sub := range c.subs {
		cmd.Subcommands = append(cmd.Subcommands, sub.cli(path))
	}
	return cmd
}

func (c command) allFlags() []cli.Flag { return append(c.ownFlags(), commonFlags()...) }

func (c command) ownFlags() []cli.Flag {
	if c.json {
		return append(slices.Clone(c.flags), &cli.BoolFlag{Name: "json", Usage: "print one JSON object"})
	}
	return slices.Clone(c.flags)
}

func commonFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "recipes", EnvVars: []string{"WALLE_RECIPES"}, Usage: "the recipe `DIR` (default: ./recipes if it exists, else the installed one, else ~/.walle/recipes)"},
		&cli.StringFlag{Name: "state", EnvVars: []string{"WALLE_STATE"}, Usage: "the state `DIR` (default: one for each recipe folder, under ~/.walle/state)"},
		&cli.StringFlag{Name: "now", EnvVars: []string{"WALLE_NOW"}, Usage: "start the clock at this RFC 3339 `TIME`, for rehearsals; what runs is real and uses up its slot, so give a scratch --state"},
	}
}

// checkArgs holds the arguments to what help says of them.
func (c command) checkArgs(path string, args []string) error {
	if c.run == nil || len(c.subs) > 0 && len(args) > 0 {
		return unknownCommand(path, append(args, "")[0], c.subs)
	}
	least, most := 0, 0
	for _, word := range strings.Fields(c.args) {
		if !strings.HasPrefix(word, "[") {
			least++
		}
		if most++; strings.Contains(word, "…") {
			most = math.MaxInt32
		}
	}
	switch usage := strings.TrimSpace(path + " " + c.args); {
	case len(args) < least:
		return site.Usagef("usage: %s\n  for example: %s", usage, c.example)
	case len(args) > most:
		return site.Usagef("unexpected argument %q\n  usage: %s\n  for example: %s", args[most], usage, c.example)
	}
	return nil
}

func unknownCommand(path, typed string, known []command) error {
	var names []string
	for _, c := range known {
		names = append(names, c.name)
	}
	if typed == "" {
		return site.Usagef("usage: %s %s", path, strings.Join(names, "|"))
	}
	hint := fmt.Sprintf("see `%s --help`", path)
	if near := name.Nearest(typed, names); near != "" {
		hint = fmt.Sprintf("did you mean `%s %s`?", path, near)
	}
	return site.Usagef("unknown command %q\n  hint: %s", typed, hint)
}
