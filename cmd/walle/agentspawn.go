package main

import (
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/oneoff"
	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/control"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

func spawnCommand() command {
	return command{
		name: "spawn", args: "NAME", summary: "see a one-off task through to its proof, in this folder", json: true,
		about: "It needs no recipe. If a model fails, dies or stalls, the next takes over from the last\n" +
			"completed phase; if walle itself dies, the next tick does. The task can write only in this\n" +
			"folder. From inside a run it is queued for the next tick, on half of that run's remaining budget.",
		example: `walle agent spawn docs --models claude/opus,codex/gpt-5.5 --phase "Write API.md" --proof-file API.md`,
		flags: []cli.Flag{
			modelsFlag(),
			repeated("phase", "a `PROMPT`; repeat it for each phase"),
			repeated("proof-file", "a `FILE` that the last phase must write"),
			repeated("proof-command", "a `COMMAND` that must pass at the end"),
			repeated("proof-http", "a `URL` that must answer at the end"),
			repeated("write-root", "another `DIR` that it may write in"),
			repeated("tool", "a `RULE` such as Read or 'Bash(go:*)'; if any is given, it may use no other tool"),
			&cli.StringFlag{Name: "if-interrupted", Value: string(spec.Rerun), Usage: "the `CHOICE` for a phase that is cut off: rerun, skip, ask or hold (default: rerun)"},
		},
		run: spawn,
	}
}

// texts is a flag that may be repeated. Unlike the library's, it leaves commas alone.
type texts []string

func repeated(name, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: new(texts)}
}

func (t *texts) Set(text string) error {
	*t = append(*t, text)
	return nil
}

func (t *texts) String() string { return strings.Join(*t, " ") }

func (c *call) texts(name string) []string { return *c.Generic(name).(*texts) }

func taskOf(c *call) (t oneoff.Task, err error) {
	t = oneoff.Task{
		Name: c.arg(), Models: c.models(), IfInterrupted: spec.Interruption(c.String("if-interrupted")),
		Permissions: oneoff.TaskPermissions{WriteRoots: c.texts("write-root"), Tools: c.texts("tool")},
	}
	for _, prompt := range c.texts("phase") {
		t.Phases = append(t.Phases, oneoff.TaskPhase{Prompt: prompt})
	}
	for _, file := range c.texts("proof-file") {
		t.Proof = append(t.Proof, oneoff.TaskProof{File: file})
	}
	for _, command := range c.texts("proof-command") {
		t.Proof = append(t.Proof, oneoff.TaskProof{Command: command})
	}
	for _, url := range c.texts("proof-http") {
		t.Proof = append(t.Proof, oneoff.TaskProof{HTTP: url})
	}
	if len(t.Phases) == 0 {
		return t, site.Usagef("say what to do with --phase PROMPT\n  hint: for example, %s", spawnCommand().example)
	}
	t.Dir, err = os.Getwd()
	return t, err
}

type delegated struct {
	Job   string `json:"job"`
	Share string `json:"share"`
}

func spawn(c *call) error {
	t, err := taskOf(c)
	if err != nil {
		return err
	}
	if os.Getenv(control.Var) != "" {
		reply, err := askKeeper(worker.Request{Spawn: &t})
		if err != nil {
			return err
		}
		return show(c, delegated{t.Name, reply.Context}, func(p *page) { p.line("%s is queued for the next tick, %s", t.Name, reply.Context) })
	}
	if os.Getenv("WALLE_CHECKPOINT") != "" { // an Automation, with no worker to share its budget out
		return errors.New("an Automation can spawn only if it has a prompt, or the task would escape its budget\n  hint: make the task a phase with a prompt")
	}
	s, err := c.siteOrNone()
	if err != nil {
		return err
	}
	if !c.hasModels(s) {
		return noModels()
	}
	j, err := action.Spawn(s, t)
	if err != nil {
		return c.inFlagTerms(err)
	}
	if t.IfInterrupted == spec.Rerun {
		note("this task is repeatable: a phase that is cut off starts again on the next model (see --if-interrupted)")
	}
	if len(t.Proof) == 0 {
		note("it has no proof, so the model's word will have to do (see --proof-file)")
	}
	if routes := view.Unpriced(j); len(routes) > 0 {
		note("max_cost_usd cannot be enforced where the cost is unknown (%s): give the Provider `prices`", strings.Join(routes, ", "))
	}
	if _, justInstalled := s.Scheduler(); !justInstalled && s.Clock.Now().Sub(s.LastTick().At) > ledger.TickPatience {
		note("no tick is coming, so nothing takes over if walle or this machine dies; run `walle install`")
	}
	return startRun(c, s, action.Request{Name: t.Name, Reason: run.Manual})
}
