package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/shadow"
	"github.com/walle/walle/cmd/internal/ops/site"
)

func shadowCommand() command {
	return command{
		name: "shadow", args: "PROGRAM [ARG…]", summary: "run an agent's CLI, and answer the prompts that the gate approves",
		about: "You use the CLI as usual. A prompt that the gate approves gets the one-time yes; any other rings\n" +
			"the bell, alerts, and waits for you. The exit code is the CLI's. Put -- before PROGRAM, so that\n" +
			"its flags stay its own.",
		example: "walle gate shadow -- claude --model sonnet",
		flags:   []cli.Flag{&cli.StringFlag{Name: "provider", Usage: "read the prompts of this `CLI`: claude, codex or gemini (default: PROGRAM's name)"}},
		run: func(c *call) error {
			if shadow.Leading() {
				return exitAs(shadow.Lead(c.args()))
			}
			return on((*call).userSite, runShadow)(c)
		},
	}
}

func runShadow(c *call, s *site.Site) error {
	program, provider := c.arg(), c.String("provider")
	if provider != "" && !screen.Knows(provider) {
		return site.Usagef("--provider: walle cannot read the prompts of %q\n  hint: give claude, codex or gemini; leave it out for any other program", provider)
	}
	if _, err := exec.LookPath(program); err != nil {
		return site.Usagef("cannot run %s: %w\n  hint: install it, or give its path", program, errors.Unwrap(err))
	}
	if problems := s.Set.Policy.Problems; len(problems) > 0 {
		return site.Usagef("the Policy is invalid: %w\n  hint: see `walle validate`", problems[0])
	}
	if !term.IsTerminal(syscall.Stdin) || !term.IsTerminal(syscall.Stdout) {
		return site.Usagef("shadow needs a terminal for its input and output\n  hint: for a headless CLI, use `walle gate hook`")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	code, notes, err := shadow.Run(s.Ledger, s.Set, shadow.Command{
		Provider: cmp.Or(provider, filepath.Base(program)), Argv: c.args(), Env: os.Environ(), Leader: []string{self, "gate", "shadow", "--"},
	})
	for _, text := range notes {
		note("%s", text)
	}
	return exitAs(code, err)
}

// exitAs ends walle as a program that it ran has ended.
func exitAs(code int, err error) error {
	if err != nil {
		return fmt.Errorf("cannot run the CLI: %w", err)
	}
	return exit{code, nil}
}
