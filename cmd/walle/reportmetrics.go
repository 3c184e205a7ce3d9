package main

import (
	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/reportfile"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func reportMetricsCommand() command {
	return command{
		name: "metrics", summary: "print metrics as Prometheus text", json: true,
		about:   "What is unknown has no sample. `walle web` serves the same at /metrics.",
		example: "walle report metrics --out /var/lib/prometheus/node-exporter/walle.prom",
		flags:   []cli.Flag{&cli.StringFlag{Name: "out", Usage: "replace this `FILE` atomically, for the textfile collector"}},
		run:     onSite(reportMetrics),
	}
}

func reportMetrics(c *call, s *site.Site) error {
	v := view.MetricsOf(s)
	switch {
	case !c.IsSet("out") || c.String("out") == "-":
		return show(c, v, func(p *page) { _, _ = p.Write(v.Text()) })
	case c.Bool("json") || c.String("out") == "":
		return site.Usagef("--out takes the name of a file, and writes only Prometheus text")
	}
	return reportfile.Publish(c.String("out"), view.MetricsPrefix, v.Text())
}
