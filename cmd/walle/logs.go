package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

type logText struct {
	Run    string `json:"run"`
	Output string `json:"output"`
}

func logsCommand() command {
	return command{
		name: "logs", args: "NAME|RUN", summary: "print the output of a run, or of a job's latest", json: true,
		example: "walle logs backup.12",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing until the run ends"}},
		run:     onSite(logs),
	}
}

func logs(c *call, s *site.Site) error {
	r, _, err := s.Find(c.arg())
	if err != nil {
		return err
	}
	path := s.LogPath(r.Job, r.N)
	if c.Bool("follow") && !c.Bool("json") {
		return output.Follow(c.Context.Context, path, os.Stdout, func() bool {
			now, err := s.Record(r.Job)
			return err != nil || now.Live == nil || now.Live.N != r.N || keeper.IsLost(s.Ledger, now)
		})
	}
	text, err := view.Log(s, r)
	if err != nil {
		return err
	}
	if len(text) == 0 {
		note("run %s has no output", r.ID())
	}
	return show(c, logText{r.ID(), string(text)}, func(p *page) { _, _ = p.Write(text) })
}
