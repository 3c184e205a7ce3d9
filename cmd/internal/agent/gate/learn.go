package gate

import (
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/disk"
)

// Learnable returns the rule that, in Policy.Learned, approves this call and no other.
// There is none for a call that cannot be read, is blocklisted or denied, or is anything
// but a command without a star or the use of one file.
func Learnable(p Policy, c hook.Call) (rule string, ok bool) {
	call := hook.Parse(c)
	if _, stopped := unreadable(call); stopped {
		return "", false
	}
	if _, stopped := p.forbids(call); stopped {
		return "", false
	}
	return exact(call)
}

// exact spells a call as a rule. A learned rule is compared as text, so that one for
// "cd a && make" approves neither half, and one for a folder nothing that is in it.
func exact(call hook.Parsed) (rule string, ok bool) {
	switch commands := call.Script.Commands; {
	case call.Tool == "Bash":
		rule = "Bash(" + strings.TrimSpace(call.Input) + ")"
	case len(commands) == 1 && len(commands[0].Files) == 1 && !strings.ContainsAny(call.Input, `?[\`):
		f, tool := commands[0].Files[0], "Edit"
		if f.Use == shell.Read {
			tool = "Read"
		}
		rule = tool + "(/" + disk.Resolve(f.Path) + ")"
	}
	if strings.Contains(rule, "*") || CheckRule(rule) != nil {
		return "", false
	}
	return rule, true
}
