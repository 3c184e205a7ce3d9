package main

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/cmd/internal/setup/install"
)

type imported struct {
	crontab.Report
	WithCron []string `json:"with_cron"` // the jobs that are off, since their lines still run
}

func importCommand() command {
	return command{
		name: "import", summary: "turn a crontab into recipes", example: "walle import crontab",
		subs: []command{{
			name: "crontab", args: "[FILE]", summary: "write a recipe for each line of a crontab", json: true,
			about: "It reads your own crontab, or FILE, or with - its standard input. It overwrites no file, and\n" +
				"passes over lines that it has imported before. The old lines still run, and their jobs stay\n" +
				"off, until `walle install --replace-imported`. It exits 1 if a line could not be imported.",
			example: "walle import crontab --system /etc/cron.d/backups",
			flags:   []cli.Flag{&cli.BoolFlag{Name: "system", Usage: "FILE has a user column, as in /etc/cron.d; other users' lines are skipped"}},
			run:     importCrontab,
		}},
	}
}

func importCrontab(c *call) error {
	o := crontab.Options{System: c.Bool("system"), User: userName()}
	text, err := crontabText(c)
	if err != nil {
		return err
	}
	recipes, _, err := c.folders()
	if err != nil {
		return err
	}
	home, err := site.Home()
	if err != nil {
		return err
	}
	o.Recipes, o.Secrets = recipes, filepath.Join(home, "secrets")
	var v imported
	if v.Report, err = crontab.Import(text, o); err != nil {
		return err
	}
	if v.WithCron, err = leaveToCron(c); err != nil {
		note("these jobs will show as left to cron only after the next tick: %v", err)
	}
	if err := show(c, v, func(p *page) { writeImport(p, c, v, recipes) }); err != nil || v.Count(crontab.Failed) == 0 {
		return err
	}
	return exit{code: exitFailed}
}

// leaveToCron switches off the jobs whose lines are live in the user's crontab, wherever they were read from.
func leaveToCron(c *call) (jobs []string, err error) {
	table, _ := crontab.Own(c.Context.Context) // a FILE may be imported where there is no cron
	if len(table) == 0 {
		return []string{}, nil
	}
	s, err := c.site()
	if err == nil {
		jobs, err = install.FollowCrontab(s.Ledger, s.Set, table)
	}
	return view.List(jobs), err
}

func userName() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return os.Getenv("LOGNAME")
}

func crontabText(c *call) (text string, err error) {
	file := os.Stdin
	switch {
	case c.arg() == "" && c.Bool("system"):
		return "", site.Usagef("--system needs a FILE, such as /etc/crontab")
	case c.arg() == "":
		table, err := crontab.Own(c.Context.Context)
		return table.String(), err
	case c.arg() != "-":
		if file, err = os.Open(c.arg()); err != nil {
			return "", site.Usagef("%w", err)
		}
		defer file.Close()
	}
	if text, err = crontab.Read(file); err != nil {
		return "", site.Usagef("cannot import %s: %w", c.arg(), err)
	}
	return text, nil
}

func writeImport(p *page, c *call, r imported, recipes string) {
	source := "crontab"
	if c.arg() != "" && c.arg() != "-" {
		source = c.arg()
	}
	for _, l := range r.Lines {
		what := word(p, l.Outcome)
		if l.File != nil {
			what += " as " + short(*l.File)
		}
		p.line("%s:%d: %s", source, l.Line, what)
		for _, note := range l.Notes {
			p.line("  %s", words.Visible(note))
		}
	}
	for _, name := range r.Channels {
		p.line("Added the channel %s to the Settings. It mails alerts, and not every run's output.", name)
	}
	if len(r.Lines) == 0 {
		p.line("There is no line to import.")
	}
	if r.Count(crontab.Imported) == 0 {
		return
	}
	next := "walle install"
	if usual, _ := site.RecipeFolder(os.Getenv("WALLE_RECIPES")); usual != recipes {
		next += " --recipes " + shellLine(short(recipes))
	}
	jobs := words.Count(r.Count(crontab.Imported), "job")
	if slices.ContainsFunc(r.Lines, func(l crontab.Line) bool {
		return l.Outcome == crontab.Imported && !slices.Contains(r.WithCron, *l.Job)
	}) {
		p.line("\nImported %s. %s walle edits only your own crontab, so comment them out\nyourself, or a tick runs each job a second time. `%s` schedules the tick.",
			jobs, p.in(mixed, "The old lines still run, if cron reads that file."), next)
		return
	}
	p.line("\nImported %s. %s Until they are gone, walle leaves these jobs to cron.\n`%s --replace-imported` comments them out of your crontab, and schedules the tick.",
		jobs, p.in(mixed, "The old lines still run."), next)
}
