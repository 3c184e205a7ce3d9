package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
)

func manCommand() command {
	return command{
		name: "man", summary: "print the manual page", example: "walle man | man -l -",
		run: func(*call) error {
			var page strings.Builder
			writeManual(&page)
			_, err := io.WriteString(os.Stdout, page.String())
			return err
		},
	}
}

const manualHead = `.TH WALLE 1 "" walle "User Commands"
.nh
.ad l
.SH NAME
walle \- cron that heals
.SH SYNOPSIS
.B walle
.I COMMAND
.RI [ flags ]
.SH DESCRIPTION
Cron calls
.B walle tick
every minute.
walle runs the jobs that are due, brings failed ones back when that is safe,
and otherwise tells a person the real error, once.
Start with
.BR "walle init" .
.SH OPTIONS
Flags work before or after arguments. Every command takes these.
`

const manualFoot = `.SH EXIT STATUS
.IP 0
Done.
.IP 1
The thing asked for failed, or needs a person.
.IP 2
Bad usage, or an invalid recipe.
.IP 3
Refused, for want of a confirmation.
.SH FILES
.IP ~/.walle/recipes
The recipes, unless there is a folder ./recipes.
.IP ~/.walle/state
What has happened, with a folder for each recipe folder.
.SH SEE ALSO
.BR crontab (5)
`

func writeManual(w io.Writer) {
	fmt.Fprint(w, manualHead)
	manFlags(w, commonFlags())
	for _, g := range groups() {
		fmt.Fprintf(w, ".SH COMMANDS: %s\n", strings.ToUpper(g.name))
		manCommands(w, "walle", g.commands)
	}
	fmt.Fprint(w, manualFoot)
}

func manCommands(w io.Writer, parent string, commands []command) {
	for _, c := range commands {
		path := parent + " " + c.name
		fmt.Fprintf(w, ".SS %s\n%s.\n", roff(strings.TrimSpace(path+" "+c.args)), roff(strings.ToUpper(c.summary[:1])+c.summary[1:]))
		if c.about != "" { // a line that starts with a space is not joined to the one before
			fmt.Fprintf(w, ".PP\n%s\n", roff(c.about))
		}
		fmt.Fprintf(w, ".IP\n.EX\n%s\n.EE\n", roff(c.example))
		manFlags(w, c.ownFlags())
		manCommands(w, path, c.subs)
	}
}

func manFlags(w io.Writer, flags []cli.Flag) {
	for _, f := range flags {
		label, usage := describeFlag(f)
		fmt.Fprintf(w, ".TP\n\\fB%s\\fR\n%s\n", roff(label), roff(usage))
	}
}

// roff keeps text from being taken for requests, and its marks fit to paste into a shell.
func roff(text string) string {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "…", "...", "\n.", "\n\\&.")
	return escape.Replace("\n" + text)[1:]
}
