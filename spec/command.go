package spec

import (
	"cmp"
	"slices"
	"strings"
)

const defaultShell = "/bin/sh"

// Args returns the program and arguments that run the command. A script is
// given to the shell, which may carry options, and is /bin/sh if empty.
func (c Command) Args(shell string) []string {
	if c.Script == "" {
		return slices.Clone(c.Argv)
	}
	program, options := cutShell(cmp.Or(shell, defaultShell))
	return slices.Concat([]string{program}, strings.Fields(options), []string{"-c", c.Script})
}

// cutShell parts a shell from its options. Its folders may have spaces in their names.
func cutShell(shell string) (program, options string) {
	base := strings.LastIndex(shell, "/") + 1
	name, _, _ := strings.Cut(shell[base:], " ")
	return shell[:base+len(name)], shell[base+len(name):]
}

// String returns the command as it would be typed into a shell.
func (c Command) String() string {
	if c.Script != "" {
		return c.Script
	}
	words := make([]string, len(c.Argv))
	for i, arg := range c.Argv {
		words[i] = shellQuote(arg)
	}
	return strings.Join(words, " ")
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
