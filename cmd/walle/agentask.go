package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func askCommand() command {
	return command{
		name: "ask", args: "PROMPT…", summary: "put a question to the first model that answers", json: true,
		about:   "The model gets no tools. A PROMPT of - is read from standard input. The budget is the one\nin Settings' defaults.",
		example: `walle agent ask --models claude/haiku,local/llama3 "Summarise this: $(cat notes.txt)"`,
		flags:   []cli.Flag{modelsFlag()},
		run:     onSiteOrNone(ask),
	}
}

func ask(c *call, s *site.Site) error {
	if !c.hasModels(s) {
		return noModels()
	}
	prompt := strings.Join(c.args(), " ")
	if prompt == "-" {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		prompt = string(text)
	}
	ctx, stop := interruptible()
	defer stop()
	answer, err := action.Ask(ctx, s, c.models(), prompt)
	if len(answer.Steps) == 0 {
		return c.inFlagTerms(err)
	}
	if passed := answer.Steps.String(); err == nil && passed != "" {
		note("%s answered, because:\n%s", answer.Route, passed)
	}
	return errors.Join(err, show(c, view.AnswerOf(answer), func(p *page) {
		if answer.Route != "" {
			p.line("%s", strings.TrimSpace(answer.Answer))
		}
	}))
}
