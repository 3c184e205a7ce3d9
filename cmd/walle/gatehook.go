package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/control"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// exitBlock is the one exit code at which every agent CLI refuses the call. At any
// other they let it run.
const exitBlock = 2

func hookCommand() command {
	return command{
		name: "hook", summary: "answer an agent's CLI about one tool call",
		about: "It reads the call as JSON, and prints the verdict. If it cannot get one, it exits 2, which blocks\n" +
			"the call. In a job, where walle installs it, it asks the run's keeper. In a CLI's own settings it\n" +
			"applies the Policy of --recipes, the installed folder or ~/.walle/recipes, and never that of ./recipes.",
		example: `echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | walle gate hook`,
		flags: []cli.Flag{
			&cli.StringFlag{Name: "socket", Usage: "the `PATH` of the keeper's socket (default: $" + control.Var + ", which a job has)"},
			&cli.BoolFlag{Name: "attended", Usage: "have Gemini CLI ask its user about an escalation, in place of denying it; run headless, it would wait for ever"},
		},
		run: func(c *call) error {
			if err := answerHook(c); err != nil {
				return exit{exitBlock, fmt.Errorf("the call is blocked: %w", err)}
			}
			return nil
		},
	}
}

func answerHook(c *call) error {
	ask, err := hook.Read(os.Stdin)
	socket := cmp.Or(c.String("socket"), os.Getenv(control.Var))
	switch {
	case err != nil:
		return err
	case socket == "" && c.IsSet("socket"):
		return errors.New("--socket is empty")
	case socket == "":
		ask.Attended = c.Bool("attended")
		return answerAlone(c, ask)
	case ask.Prompting: // a hook of the user's own, and the job has already had its say
		return hook.Write(os.Stdout, ask.Call, hook.Verdict{Allow: true})
	}
	verdict, err := control.Ask[worker.Reply](socket, worker.Request{Tool: &ask.Call, Inherited: !c.IsSet("socket")})
	if err != nil {
		return err
	}
	return hook.Write(os.Stdout, ask.Call, verdict)
}

func answerAlone(c *call, ask hook.Ask) error {
	l, common, err := userPolicy(c)
	if err != nil {
		return err
	}
	w := warden.New(l, common.Dir, common.Policy, common.Settings)
	w.Warn = func(err error) { note("%v", err) }
	q := warden.Question{Call: ask.Call, Source: warden.FromHook, Provider: string(ask.Dialect), Session: ask.Session}
	q.Call.Root = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), ask.Root) // Gemini CLI sets it too

	ctx, stop := context.Background(), func() {}
	if common.Policy.Verifier.Timeout > 0 { // listening for signals costs time, and is only to end a verifier
		ctx, stop = interruptible()
	}
	defer stop()
	d := w.Judge(ctx, q)
	switch {
	case d.Decision == gate.Approve:
		return ask.Grant(os.Stdout)
	case d.Stage == warden.StagePolicy:
		return errors.New("the Policy is invalid:\n" + job.Describe(common.Policy.Problems))
	case ask.CanRefer() && !headlessClaude(ask):
		err = w.Tell(ctx, q, d)
	default:
		err = w.Alert(ctx, q, d)
	}
	if err != nil {
		note("nobody could be alerted: %v", err)
	}
	reason := "walle's gate leaves this to a person: " + w.Quote(q, d)
	if !ask.CanRefer() {
		reason += " It was not run. A person can run it, or change the Policy."
	}
	return ask.Refer(os.Stdout, reason)
}

// headlessClaude reports whether the hook is under claude -p, which turns a prompt into a denial.
func headlessClaude(ask hook.Ask) bool {
	return ask.Dialect == hook.Claude && os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
}

// userPolicy is userSite for a hook, which has no time to load every recipe.
func userPolicy(c *call) (*ledger.Ledger, catalog.Common, error) {
	u, err := c.userFolders()
	if err != nil {
		return nil, catalog.Common{}, err
	}
	l := ledger.Open(u.state, u.clock)
	if _, err := os.Lstat(u.recipes); errors.Is(err, fs.ErrNotExist) && !u.chosen {
		return l, catalog.Common{}, nil
	}
	common, err := catalog.OpenCommon(l, u.recipes)
	if err != nil {
		err = site.NoRecipes(err)
	}
	return l, common, err
}
