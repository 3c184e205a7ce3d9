package shell

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/mask"
)

// An Env is the environment that a script inherits.
type Env interface{ Get(name string) string }

// inherited leaves a secret as its name, by which the blocklist knows that it is sent.
func (w *walker) inherited(name string) []Word {
	if w.env == nil || w.remote || w.elevated || mask.IsSecretName(name) || w.env.Get(name) == "" {
		return nil
	}
	return []Word{{Text: w.env.Get(name)}}
}

// unset finds a variable that is either empty, as in the rm "$DIR"/* that empties the
// root, or set out of sight. A value that the script works out as it runs is everyday
// work, and passes.
func (w *walker) unset() *Doubt {
	if w.sourced {
		return nil
	}
	for _, c := range w.Commands {
		for _, name := range c.turnsOn() {
			if _, set := w.variables[name]; !set && name != "" && !Among(name, "_ RANDOM REPLY OLDPWD") {
				return &Doubt{c.Source, "depends on $" + name + ", which is set neither in the command nor in its environment"}
			}
		}
	}
	return nil
}

// turnsOn returns the variables that say where c writes, or that could hold a harmful flag.
func (c *Command) turnsOn() (names []string) {
	for _, f := range c.Files {
		if f.Use != Read {
			names = append(names, f.start)
		}
	}
	var flags []Word
	switch {
	case Among(c.Name, "chmod chown chgrp rsync"), c.Name == "git" && Among(c.Verb(), "push clean"):
		flags = c.Operands
	case c.Name == "find":
		flags = slices.DeleteFunc(slices.Clone(after(c.Args, 1)), func(w Word) bool { return !w.splits })
	}
	for _, w := range flags {
		names = append(names, w.start())
	}
	return names
}

// start returns the variable whose unknown value w starts with, if it is plainly expanded.
func (w Word) start() string {
	rest, ok := strings.CutPrefix(w.Text, "$")
	if !ok || !w.Open {
		return ""
	}
	rest, braced := strings.CutPrefix(rest, "{")
	tail := strings.TrimLeft(rest, "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
	if strings.IndexAny(rest, "0123456789") == 0 || braced && !strings.HasPrefix(tail, "}") {
		return ""
	}
	return strings.TrimSuffix(rest, tail)
}
