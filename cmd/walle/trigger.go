package main

import (
	"crypto/rand"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
)

func triggerCommand() command {
	return command{
		name: "trigger", args: "NAME", summary: "hand an event to a job that has a webhook trigger", json: true,
		about:   "The event is durable once this returns, and the next tick runs it. The job finds it in the\nfile that $WALLE_EVENT names.",
		example: "walle trigger deploy --data push.json --id 72d3162e",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "data", Usage: "a `FILE` of JSON or text, up to 1 MiB; - for standard input"},
			&cli.StringFlag{Name: "id", Usage: "the event's `ID`; one that the job has had before is dropped (default: a new one)"},
		},
		run: onSite(trigger),
	}
}

func trigger(c *call, s *site.Site) error {
	id := c.String("id")
	if !c.IsSet("id") {
		id = strings.ToLower(rand.Text())
	}
	if !action.IsEventID(id) {
		return site.Usagef("--id must be 1 to %d bytes of text on one line", action.MaxEventID)
	}
	data, err := readEventData(c.String("data"))
	if err != nil {
		return err
	}
	receipt, err := action.Trigger(s, c.arg(), id, data)
	if err != nil {
		return err
	}
	return show(c, receipt, func(p *page) {
		if !receipt.Duplicate {
			p.line("event %s is queued for %s", id, c.arg())
		} else {
			p.line("event %s is a duplicate: %s has already had it", id, c.arg())
		}
	})
}

func readEventData(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	in := os.Stdin
	if path != "-" {
		var err error
		if in, err = os.Open(path); err != nil {
			return "", site.Usagef("--data: %w", err)
		}
		defer in.Close()
	}
	switch data, err := io.ReadAll(io.LimitReader(in, action.MaxEventBytes+1)); {
	case err != nil:
		return "", site.Usagef("--data: %w", err)
	case len(data) > action.MaxEventBytes:
		return "", site.Usagef("--data: %s is over 1 MiB\n  hint: send its path rather than its content", path)
	case !utf8.Valid(data):
		return "", site.Usagef("--data: %s is not UTF-8 text\n  hint: encode it, as with base64", path)
	default:
		return strings.TrimPrefix(string(data), "\ufeff"), nil
	}
}
