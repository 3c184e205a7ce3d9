package crontab

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/internal/name"
)

const (
	// preliminaries are what a line runs before, or around, the work that it is for.
	preliminaries = "cd pushd test [ command which type sleep export set umask ulimit . source true false : exit " +
		"date mkdir touch echo printf cat sed grep tail head tee pgrep pidof mountpoint on_ac_power logger"
	interpreters = "sh bash dash zsh ksh python python2* python3* php php5* php7* php8* perl ruby node rscript"
	// frontEnds say little without the word that follows them.
	frontEnds   = "artisan console git make manage npm rake wp"
	maxNamePart = 40
)

// program returns the name of what a command is there to run, and its operands.
func program(command string) (name string, operands []string) {
	script, _ := shell.Parse(command, "/", nil) // one that cannot be parsed has no commands
	var incidental []*shell.Command
	for _, c := range script.Commands {
		if c.Name != "" {
			incidental = append(incidental, c.Via)
		}
		for _, arg := range c.Args {
			incidental = append(incidental, arg.From...)
		}
	}
	var first *shell.Command
	for _, c := range script.Commands {
		if c.Name == "" || slices.Contains(incidental, c) && c.Name != "find" {
			continue
		}
		if !among(c.Name, preliminaries) && len(c.Code) == 0 {
			return subject(c)
		}
		if first == nil || slices.Contains([]string{"cd", "test", "[", "sleep"}, first.Name) {
			first = c
		}
	}
	if first != nil {
		return subject(first)
	}
	word, _ := cutWord(command)
	return stem(word), nil
}

// subject looks through an interpreter to its script.
func subject(c *shell.Command) (name string, operands []string) {
	for _, word := range c.Operands {
		if operand := stem(word.Text); operand != "" {
			operands = append(operands, operand)
		}
	}
	if shell.Among(c.Name, interpreters) && len(c.Code) == 0 && len(operands) > 0 {
		return operands[0], operands[1:]
	}
	return stem(c.Name), operands
}

// stem makes a word, which may be a path, fit for a job's name.
func stem(word string) string {
	base := strings.ToLower(path.Base(word))
	if ext := path.Ext(base); shell.Among(ext, ".sh .bash .py .pl .rb .php .js .mjs .ts .r .jar") {
		base = strings.TrimSuffix(base, ext)
	}
	return fold(base)
}

// fold keeps of text what a name may hold. The loader skips a file that starts with _.
func fold(text string) string {
	folded := name.Fold(text)
	return strings.Trim(folded[:min(len(folded), maxNamePart)], "-_")
}

// nameAll proposes a name for each entry. Those that share a program are told apart by
// an operand that not all of them have.
func nameAll(entries []entry) []string {
	names, operands := make([]string, len(entries)), make([][]string, len(entries))
	sharing, having := map[string]int{}, map[[2]string]int{}
	for i, e := range entries {
		names[i], operands[i] = program(e.command)
		sharing[names[i]]++
		for _, operand := range slices.Compact(slices.Sorted(slices.Values(operands[i]))) {
			having[[2]string{names[i], operand}]++
		}
	}
	for i, name := range names {
		own := slices.IndexFunc(operands[i], func(operand string) bool {
			return having[[2]string{name, operand}] < sharing[name] && operand[0] >= 'a'
		})
		if own < 0 && among(name, frontEnds) && len(operands[i]) > 0 {
			own = 0
		}
		if names[i] = cmp.Or(name, "job"); own >= 0 {
			names[i] += "-" + operands[i][own]
		}
	}
	return names
}
