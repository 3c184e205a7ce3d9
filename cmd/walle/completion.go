package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/schemas"
	"github.com/walle/walle/spec"
)

// completeArg is how the completion scripts ask what could come next. The last
// word that they pass is the one being typed.
const completeArg = "__complete"

const (
	bashCompletion = `_walle() {
  local IFS=$'\n'
  COMPREPLY=($("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _walle walle
`
	zshCompletion = `#compdef walle
_walle() {
  local -a found
  found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _walle ]]; then _walle "$@"; else compdef _walle walle; fi
`
	fishCompletion = `function __walle_complete
  set -l typing (commandline -ct)
  walle __complete (commandline -opc)[2..] "$typing" 2>/dev/null
end
complete -c walle -f -a '(__walle_complete)'
complete -c walle -l recipes -l state -l data -r -F
`
)

func completionCommand() command {
	return command{
		name: "completion", args: "bash|zsh|fish", summary: "print a script that completes commands, flags and job names",
		example: `eval "$(walle completion bash)"`,
		run: func(c *call) error {
			script, ok := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.arg()]
			if !ok {
				return site.Usagef("there is no completion for %q\n  hint: choose bash, zsh or fish", c.arg())
			}
			_, err := fmt.Print(script)
			return err
		},
	}
}

func complete(words []string) error {
	typing := ""
	if n := len(words); n > 0 {
		words, typing = words[:n-1], words[n-1]
	}
	for _, candidate := range candidates(parseLine(words), typing) {
		if strings.HasPrefix(candidate, typing) {
			fmt.Println(candidate)
		}
	}
	return nil
}

func candidates(l line, typing string) (all []string) {
	switch args := l.command.args; {
	case l.lacking != "":
	case strings.HasPrefix(typing, "-"):
		for _, f := range l.command.allFlags() {
			all = append(all, dashed(f.Names()[0]))
		}
	case len(l.command.subs) > 0:
		for _, sub := range l.command.subs {
			all = append(all, sub.name)
		}
	case strings.Contains(args, "NAME"):
		all = jobNames(l)
	case args == "KIND":
		all = strings.Fields(strings.ToLower(strings.Join(append(schemas.Kinds(), schemas.Reports()...), " ")))
	case args == strings.ToLower(args):
		all = strings.FieldsFunc(args, func(r rune) bool { return r == '|' })
	}
	return all
}

func jobNames(l line) (names []string) {
	asked := ""
	for _, flag := range l.flags {
		if value, ok := strings.CutPrefix(flag, "--recipes="); ok {
			asked = value
		}
	}
	dir, _ := site.RecipeFolder(cmp.Or(asked, os.Getenv("WALLE_RECIPES")))
	if set, err := spec.Load(dir, nil); err == nil {
		for _, j := range set.Jobs {
			names = append(names, j.Name)
		}
	}
	return names
}
