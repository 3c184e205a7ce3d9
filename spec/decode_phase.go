package spec

import (
	"strings"

	"github.com/walle/walle/spec/internal/document"
)

// phases returns a job's steps. Those that leave IfInterrupted to the job have it empty.
func (d decoder) phases(root *node) []Phase {
	task := d.oneOf(root, "run", "prompt", "fix", "phases")
	switch {
	case task == nil:
		d.fail(root, `missing key "run"`, "add `run` with a command, `prompt` with a task for an agent, or `phases` with several")
		return nil
	case task.Key == "run":
		return []Phase{{Run: d.command(task)}}
	case task.Key == "prompt":
		return []Phase{{Prompt: d.text(task)}}
	case task.Key == "fix":
		return []Phase{{Fix: d.fix(task)}}
	}
	named := make(map[string]bool)
	return each(task, func(n *node) Phase {
		p := d.phase(n)
		if p.Name != "" && named[p.Name] {
			d.fail(n.Get("name"), ": two phases are named "+document.Quote(p.Name), "rename one of them")
		}
		named[p.Name] = true
		return p
	})
}

func (d decoder) phase(n *node) Phase {
	d.exactlyOne(n, "run", "prompt", "fix")
	return Phase{
		Name:          n.Get("name").Text(),
		When:          d.command(n.Get("when")),
		Run:           d.command(n.Get("run")),
		Prompt:        d.text(n.Get("prompt")),
		Fix:           d.fix(n.Get("fix")),
		Proof:         some(n.Get("proof"), d.proof),
		IfInterrupted: Interruption(n.Get("if_interrupted").Text()),
	}
}

func (d decoder) proof(n *node) Proof {
	subject := d.exactlyOne(n, "file", "command", "http")
	if subject == nil {
		return Proof{}
	}
	p := Proof{
		MinBytes: number[int64](n.Get("min_bytes"), 0),
		Status:   number(n.Get("status"), 0),
		Contains: n.Get("contains").Text(),
	}
	switch subject.Key {
	case "file":
		p.File = d.expand(subject, d.text(subject))
		if d.packed() && strings.Contains(p.File, "..") {
			d.fail(subject, ": "+document.Quote(p.File)+" could leave the workspace", "give a relative path, with no .. in it")
		}
		d.onlyWith(n, "http", "status")
	case "http":
		p.HTTP = d.url(subject, "http", "https")
		d.onlyWith(n, "file", "min_bytes")
	default:
		p.Command = d.command(subject)
		d.onlyWith(n, "file or http", "min_bytes", "status", "contains")
	}
	return p
}
