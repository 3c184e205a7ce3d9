package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/reportfile"
	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/internal/name"
)

func resilienceCommand() command {
	return command{
		name: "resilience", summary: "check on this machine that walle survives what it promises to", example: "walle resilience matrix",
		about: "It runs this same binary in private folders, and touches none of your jobs, settings or\nprocesses. It needs no network and no root.",
		subs: []command{
			{name: "scenarios", summary: "list the failures in the matrix", example: "walle resilience scenarios", json: true, run: listScenarios},
			matrixCommand(), soakCommand(), soakStatusCommand(),
		},
	}
}

func listScenarios(c *call) error {
	v := struct {
		Scenarios []matrix.Scenario `json:"scenarios"`
	}{matrix.Scenarios()}
	return show(c, v, func(p *page) {
		var t table
		for _, s := range v.Scenarios {
			t.row(s.Name, s.Promise)
		}
		t.write(p)
	})
}

func matrixCommand() command {
	return command{
		name: "matrix", summary: "put walle through every failure, once", json: true,
		about:   "It exits 1 if a scenario fails, and keeps that scenario's folder as evidence. It works in\n$TMPDIR, so point that at the disk that you want to test.",
		example: "walle resilience matrix --json --report matrix.json",
		flags: []cli.Flag{
			onlyFlag(),
			&cli.StringFlag{Name: "report", Usage: "also write the JSON to `FILE`; with no name, to resilience/matrix.json in the state folder"},
		},
		bare: []string{"report"},
		run:  runMatrix,
	}
}

func runMatrix(c *call) error {
	only, err := scenariosAsked(c)
	if err != nil {
		return err
	}
	var file reportfile.File
	if c.IsSet("report") {
		if file, err = reportAsked(c, matrix.Kind); err != nil {
			return err
		}
	}
	ctx, stop := interruptible()
	defer stop()
	report, err := matrix.Run(ctx, matrix.Options{Only: only, Version: currentVersion(), Progress: noteProgress})
	if err != nil {
		return err
	}
	if c.IsSet("report") {
		err = file.Write(report)
	}
	if err = errors.Join(err, show(c, report, func(p *page) { writeMatrix(p, report) })); err != nil || report.Status == matrix.Pass {
		return err
	}
	return exit{code: exitFailed}
}

func writeMatrix(p *page, report matrix.Report) {
	var t table
	for _, s := range report.Scenarios {
		if t.row(word(p, s.Status), s.Name, millis(s.DurationMS), s.Detail); s.Evidence != nil {
			t.row("", "", "", "evidence: "+*s.Evidence)
		}
	}
	t.write(p)
	ran := words.Count(len(report.Scenarios), "scenario")
	if report.CrashPoints != nil {
		ran += " and " + words.Count(*report.CrashPoints, "crash point")
	}
	p.line("\n%s: %s in %s", word(p, report.Status), ran, millis(report.DurationMS))
}

func onlyFlag() cli.Flag {
	return repeated("only", "run only the scenario `NAME`; it may be given more than once")
}

func scenariosAsked(c *call) ([]string, error) {
	var known []string
	for _, s := range matrix.Scenarios() {
		known = append(known, s.Name)
	}
	only := slices.Compact(slices.Sorted(slices.Values(c.texts("only"))))
	for _, typed := range only {
		if slices.Contains(known, typed) {
			continue
		}
		hint := "the scenarios are " + strings.Join(known, ", ")
		if near := name.Nearest(typed, known); near != "" {
			hint = "did you mean " + near + "?"
		}
		return nil, site.Usagef("there is no scenario %q\n  hint: %s", typed, hint)
	}
	return only, nil
}

func reportAsked(c *call, kind string) (reportfile.File, error) {
	path := c.String("report")
	if path == "" {
		_, state, err := c.folders()
		if err != nil {
			return reportfile.File{}, err
		}
		path = filepath.Join(state, "resilience", kind+".json")
	}
	file, err := reportfile.At(path, kind)
	if err != nil {
		return file, site.Usagef("%w", err)
	}
	return file, nil
}

func noteProgress(line string) { note("%s", line) }

func millis(ms int64) string { return words.Duration(time.Duration(ms) * time.Millisecond) }
