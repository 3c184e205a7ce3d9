package main

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/crontab"
)

func importCommand() command {
	return command{
		name: "import", summary: "turn a crontab into recipes", example: "walle import crontab",
		subs: []command{{
			name: "crontab", args: "[FILE]", summary: "write a recipe for each line of a crontab", json: true,
			about: "It reads your own crontab, or FILE, or with - its standard input. It overwrites no file, and\n" +
				"passes over lines that it has imported before. The old lines still run, until\n" +
				"`walle install --replace-imported`. It exits 1 if a line could not be imported.",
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
	if o.Recipes, err = site.RecipeFolder(c.String("recipes")); err != nil {
		return err
	}
	home, err := site.Home()
	if err != nil {
		return err
	}
	o.Secrets = filepath.Join(home, "secrets")
	report, err := crontab.Import(text, o)
	if err != nil {
		return err
	}
	if err := show(c, report, func(p *page) { writeImport(p, c, report, o.Recipes) }); err != nil || report.Count(crontab.Failed) == 0 {
		return err
	}
	return exit{code: exitFailed}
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

func writeImport(p *page, c *call, r crontab.Report, recipes string) {
	source := "crontab"
	if len(c.arg()) > 1 {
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
	next := "walle install --replace-imported"
	if usual, _ := site.RecipeFolder(os.Getenv("WALLE_RECIPES")); usual != recipes {
		next += " --recipes " + view.Quote(short(recipes))
	}
	advice := fmt.Sprintf("`%s` comments them out of your crontab, and schedules the tick.", next)
	if c.Bool("system") {
		advice = fmt.Sprintf("Comment them out in %s yourself. `walle install` schedules the tick.", source)
	}
	p.line("\nImported %s. %s With a tick scheduled, each job would run twice.\n%s",
		words.Count(r.Count(crontab.Imported), "job"), p.in(mixed, "The old lines still run."), advice)
}
