package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/control"
)

// exitBlock is the one exit code at which every agent CLI refuses the call. At any
// other they let it run.
const exitBlock = 2

func gateCommand() command {
	return command{
		name: "gate", summary: "decide on an agent's tool calls", example: "walle gate hook < call.json",
		subs: []command{{
			name: "hook", summary: "ask a run's keeper whether a tool call may run",
			about: "walle installs this as the pre-tool hook of each agent CLI that it launches. It reads the call\n" +
				"as JSON, and prints the verdict. If it cannot get one, it exits 2, which blocks the call.",
			example: `echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | walle gate hook`,
			flags:   []cli.Flag{&cli.StringFlag{Name: "socket", EnvVars: []string{control.Var}, Usage: "the keeper's socket, as a `PATH`"}},
			run: func(c *call) error {
				if err := gateHook(c.String("socket")); err != nil {
					return exit{exitBlock, fmt.Errorf("the call is blocked: %w", err)}
				}
				return nil
			},
		}},
	}
}

func gateHook(socket string) error {
	call, err := hook.Read(os.Stdin)
	if err != nil {
		return err
	}
	if socket == "" {
		return errors.New("this is not part of a walle run")
	}
	verdict, err := control.Ask[worker.Reply](socket, worker.Request{Tool: &call})
	if err != nil {
		return err
	}
	return hook.Write(os.Stdout, call, verdict)
}
