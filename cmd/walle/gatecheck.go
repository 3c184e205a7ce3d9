package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func gateCheckCommand() command {
	return command{
		name: "check", args: "TEXT…", summary: "explain what the gate would make of a call, and run nothing", json: true,
		about: "TEXT is a shell command, or the path or URL of another tool. Quote it, or put it after --.\n" +
			"The exit code is 0 for approve and 1 for escalate. The verifier is not asked.",
		example: `walle gate check "cd app && git push --force"`,
		flags:   []cli.Flag{&cli.StringFlag{Name: "tool", Value: "Bash", Usage: "the `TOOL`, such as Read, Edit, WebFetch or mcp__server__tool"}},
		run:     onHost(checkCall),
	}
}

func checkCall(c *call, s *site.Site) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	v, err := view.GateCheckOf(s, hook.Call{Tool: c.String("tool"), Input: strings.Join(c.args(), " "), Dir: dir})
	if err != nil {
		return err
	}
	err = show(c, v, func(p *page) {
		p.line("%s: %s", verdictWord(p, v.Decision), words.Visible(v.Reason))
		p.field("stage", string(v.Stage))
		p.field("rule", view.Or(v.Rule))
		p.field("risk", string(v.Risk))
		if v.Stage == gate.StageBlocklist {
			p.field("to allow", "no allow rule can; edit the Policy's blocklist.remove or blocklist.add")
		}
		if v.AsksVerifier && v.VerifierProblem != nil {
			p.field("verifier", p.in(bad, "cannot be run, so the call would be escalated: ")+*v.VerifierProblem)
		} else if v.AsksVerifier {
			p.field("verifier", "would be asked, and could veto it")
		}
		if v.Policy == nil {
			p.field("policy", "the default, since there is none in "+short(s.Set.Dir))
		} else {
			p.field("policy", short(*v.Policy))
		}
	})
	if err == nil && v.Decision != gate.Approve {
		return exit{code: exitFailed}
	}
	return err
}

func verdictWord(p *page, v gate.Verdict) string {
	if v == gate.Approve {
		return p.in(good, string(v))
	}
	return p.in(bad, string(v))
}

func blocklistCommand() command {
	return command{
		name: "blocklist", summary: "list the calls that always wait for a person", json: true,
		about:   "A Policy adds rules with blocklist.add, and turns an entry off by its id with blocklist.remove.",
		example: "walle gate blocklist",
		run:     onHost(listBlocklist),
	}
}

func listBlocklist(c *call, s *site.Site) error {
	v, err := view.BlocklistOf(s)
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		var t table
		t.row("ID", "STATE", "A CALL THAT", "SUCH AS")
		for _, e := range v.Entries {
			state := "on"
			if !e.On {
				state = p.in(mixed, "off")
			}
			t.row(e.ID, state, e.Description, e.Example)
		}
		for _, rule := range v.Added {
			t.row("–", "added", "matches "+rule)
		}
		t.write(p)
	})
}
