package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/internal/name"
)

// A line is a command line sorted into its parts. urfave/cli stops reading flags
// at the first argument, so they are put first before it sees them.
type line struct {
	path    []string // the command's names
	first   command  // the first of them
	command command  // the last of them, or one that holds them all
	flags   []string
	args    []string

	help, version bool
	lacking       string // a flag at the end that needs a value
}

func parseLine(words []string) line {
	l := line{command: command{subs: allCommands()}}
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--":
			l.args = append(l.args, words[i+1:]...)
			return l
		case word == "-h" || word == "--help" || word == "help" && len(l.path)+len(l.args) == 0:
			l.help = true
		case len(l.path) == 0 && len(l.args) == 0 && (word == "--version" || word == "-v" || word == "version"):
			l.version = true
		case len(word) > 1 && word[0] == '-':
			i += l.takeFlag(word, words[i+1:])
		default:
			l.takeWord(word)
		}
	}
	return l
}

func (l *line) takeWord(word string) {
	if i := slices.IndexFunc(l.command.subs, func(c command) bool { return c.name == word }); i >= 0 && len(l.args) == 0 {
		l.path, l.command = append(l.path, word), l.command.subs[i]
		if len(l.path) == 1 {
			l.first = l.command
		}
	} else {
		l.args = append(l.args, word)
	}
}

// takeFlag returns how many of the following words were the flag's value.
func (l *line) takeFlag(word string, rest []string) int {
	name := strings.TrimLeft(word, "-")
	flag, known := findFlag(l.command.allFlags(), name)
	switch {
	case !known || !flag.TakesValue():
		l.flags = append(l.flags, word)
	case slices.Contains(l.command.bare, name) && (len(rest) == 0 || strings.HasPrefix(rest[0], "-")):
		l.flags = append(l.flags, word+"=")
	case len(rest) == 0:
		l.lacking = word
	default:
		l.flags = append(l.flags, word+"="+rest[0])
		return 1
	}
	return 0
}

func findFlag(flags []cli.Flag, name string) (cli.DocGenerationFlag, bool) {
	for _, f := range flags {
		if slices.Contains(f.Names(), name) {
			described, ok := f.(cli.DocGenerationFlag)
			return described, ok
		}
	}
	return nil, false
}

func runApp(words []string) error {
	if len(words) > 0 && words[0] == completeArg {
		return complete(words[1:])
	}
	switch l := parseLine(words); {
	case l.version && slices.Contains(l.flags, "--json"):
		return printJSON(build{currentVersion()})
	case l.version:
		_, err := fmt.Println("walle", currentVersion())
		return err
	case len(l.path) == 0 && len(l.args) > 0:
		return unknownCommand("walle", l.args[0], l.command.subs)
	case len(l.path) == 0:
		writeOverview(os.Stdout)
	case l.help:
		writeHelp(os.Stdout, "walle "+strings.Join(l.path, " "), l.command)
	case l.lacking != "":
		return site.Usagef("%s needs a value\n  hint: see `walle %s --help`", l.lacking, strings.Join(l.path, " "))
	default:
		if err := l.checkFlags(); err != nil {
			return err
		}
		return newApp(l.first).Run(slices.Concat([]string{"walle"}, l.path, l.flags, []string{"--"}, l.args))
	}
	return nil
}

func (l line) checkFlags() error {
	var names []string
	for _, f := range l.command.allFlags() {
		names = append(names, f.Names()...)
	}
	for _, word := range l.flags {
		typed, value, _ := strings.Cut(word, "=")
		flag, _ := findFlag(l.command.allFlags(), strings.TrimLeft(typed, "-"))
		if _, numeric := flag.(*cli.IntFlag); numeric {
			if n, err := strconv.Atoi(value); err != nil {
				return site.Usagef("%s: %q is not a whole number", typed, value)
			} else if n < 0 && slices.Contains(flag.Names(), "limit") {
				return site.Usagef("%s: %d is below 0\n  hint: 0 shows all", typed, n)
			}
		}
		if bare := strings.TrimLeft(typed, "-"); !slices.Contains(names, bare) {
			hint := "see `walle " + strings.Join(l.path, " ") + " --help`"
			if strings.HasPrefix(l.command.args, "PROGRAM") && len(l.args) > 0 {
				hint = "put -- before " + l.args[0] + ", so that its flags stay its own"
			} else if near := name.Nearest(bare, names); near != "" {
				hint = "did you mean " + dashed(near) + "?"
			}
			return site.Usagef("unknown flag %s\n  hint: %s", typed, hint)
		}
	}
	return nil
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
