package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const (
	benchPolicy = `
kind: Policy
allow: ["Bash(go test:*)", "Bash(git status:*)", Read]
ask: ["Bash(git push:*)"]
deny: ["Read(**/.env*)"]
`
	benchCall = `{"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "Bash", "tool_input": {"command": "cd app && go vet ./... | tail -5"}}`
)

func newGateBench(b *testing.B, recipes int) *bench {
	t := newBench(b, recipes, yearlyJob)
	t.write("recipes/policy.yaml", benchPolicy)
	t.write("call.json", benchCall)
	return t
}

// compareHook sets a decision, with its audit entry, beside starting walle at all.
func (t *bench) compareHook(args ...string) {
	call, err := os.Open(t.path("call.json"))
	t.check(err)
	defer call.Close()
	calls := 0
	t.compare(func() *exec.Cmd {
		_, err := call.Seek(0, 0)
		t.check(err)
		cmd := t.walle(append([]string{"gate", "hook"}, args...)...)
		cmd.Stdin = call
		calls++
		return cmd
	}, func() *exec.Cmd { return exec.Command(walle, "--version") })

	out, err := t.walle("gate", "log", "--json").Output()
	if t.check(err); strings.Count(string(out), `"decision": "approve"`) != calls {
		t.Fatal("not every call was approved and logged")
	}
}

// BenchmarkGateAlone is the hook in a user's own settings, beside a Policy and so
// many other recipes, any of which might have changed.
func BenchmarkGateAlone(b *testing.B) {
	for _, recipes := range []int{10, 1000} {
		b.Run(fmt.Sprint(recipes), func(b *testing.B) {
			t := newGateBench(b, recipes)
			t.settle()
			t.compareHook()
		})
	}
}

// BenchmarkGateInJob is the hook in a job, whose keeper also makes each action durable.
func BenchmarkGateInJob(b *testing.B) {
	t := newGateBench(b, 1000)
	t.check(os.WriteFile(t.path("recipes", "agent.yaml"), []byte(`
kind: Provider
name: idle
type: command
command: echo "$WALLE_SOCKET" > socket; until [ -e done ]; do sleep 1; done; echo Done.
---
{kind: Automation, name: agent, prompt: Wait., models: [idle/m], workspace: current, budget: {max_actions: 1000000}}
`), 0o600))
	t.time(t.walle("accept", "agent", "--yes"))
	job := t.walle("run", "agent")
	t.check(job.Start())
	defer func() {
		t.check(os.WriteFile(t.path("recipes", "done"), nil, 0o600))
		t.check(job.Wait())
	}()
	var socket []byte
	for began := time.Now(); len(socket) == 0; socket, _ = os.ReadFile(t.path("recipes", "socket")) {
		if time.Sleep(50 * time.Millisecond); time.Since(began) > patience {
			b.Fatal("the job did not start")
		}
	}
	t.compareHook("--socket", strings.TrimSpace(string(socket)))
}
