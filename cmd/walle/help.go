package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func writeOverview(w io.Writer) {
	fmt.Fprintf(w, "%s\n\nUsage: walle COMMAND [flags]\n", tagline)
	for _, g := range groups() {
		fmt.Fprintf(w, "\n%s\n", g.name)
		for _, c := range g.commands {
			fmt.Fprintf(w, "  %-11s %s\n", c.name, c.summary)
		}
	}
	fmt.Fprint(w, "\nFlags of every command\n")
	writeFlags(w, commonFlags())
	fmt.Fprint(w, "\nStart with `walle init`. `walle COMMAND --help` has the details and an example.\n")
}

func writeHelp(w io.Writer, path string, c command) {
	writeCommand(w, path, c)
	fmt.Fprint(w, "\nFlags of every command\n")
	writeFlags(w, commonFlags())
}

func writeCommand(w io.Writer, path string, c command) {
	args := c.args
	if c.run == nil {
		args = "COMMAND"
	}
	fmt.Fprintf(w, "Usage: %s\n\n%s%s.\n", strings.TrimSpace(path+" "+args), strings.ToUpper(c.summary[:1]), c.summary[1:])
	if c.about != "" {
		fmt.Fprintf(w, "\n%s\n", c.about)
	}
	fmt.Fprintf(w, "\nExample\n  %s\n", c.example)
	if len(c.subs) > 0 {
		fmt.Fprint(w, "\nCommands\n")
		var t table
		for _, sub := range c.subs {
			t.row("", strings.TrimSpace(sub.name+" "+sub.args), sub.summary)
		}
		t.write(w)
	}
	if flags := c.ownFlags(); len(flags) > 0 {
		fmt.Fprint(w, "\nFlags\n")
		writeFlags(w, flags)
	}
}

func writeFlags(w io.Writer, flags []cli.Flag) {
	var t table
	for _, f := range flags {
		label, usage := describeFlag(f)
		t.row("", label, usage)
	}
	t.write(w)
}

func describeFlag(f cli.Flag) (label, usage string) {
	flag, _ := findFlag([]cli.Flag{f}, f.Names()[0])
	var names []string
	for _, name := range f.Names() {
		names = append(names, dashed(name))
	}
	label, usage = strings.Join(names, ", "), flag.GetUsage()
	if parts := strings.SplitN(usage, "`", 3); flag.TakesValue() && len(parts) == 3 {
		label, usage = label+" "+parts[1], strings.Join(parts, "")
	}
	for _, variable := range flag.GetEnvVars() {
		usage += " [$" + variable + "]"
	}
	return label, usage
}
