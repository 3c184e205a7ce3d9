package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

type logText struct {
	Run  string `json:"run"`
	Text string `json:"text"`

	Elsewhere *string `json:"elsewhere"` // where the whole of it is, if not here
}

func logsCommand() command {
	return command{
		name: "logs", args: "NAME|RUN", summary: "print the output of a run, or of a job's latest", json: true,
		example: "walle logs backup.12",
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing until the run ends"},
			&cli.BoolFlag{Name: "raw", Usage: "show an agent's exact stream, secrets aside, rather than a conversation"},
		},
		run: onSite(logs),
	}
}

func logs(c *call, s *site.Site) error {
	r, _, err := s.Find(c.arg())
	if err != nil {
		return err
	}
	var text bytes.Buffer
	out := io.Writer(os.Stdout)
	if c.Bool("json") {
		out = &text
	}
	where := view.LogElsewhere(s, r)
	if where != nil {
		note("%s", *where)
	}
	for where != nil && c.Bool("follow") && !view.LogDone(s, r) {
		time.Sleep(time.Second)
	}
	shown := readable(out, (r.Agent != nil || r.Status == run.Running && hasPrompts(s, r.Job)) && !c.Bool("raw") && where == nil)
	if c.Bool("follow") && where == nil {
		err = output.Follow(c.Context.Context, s.LogPath(r.Job, r.N), shown, func() bool { return view.LogDone(s, r) })
	} else {
		err = copyLog(shown, s, r)
	}
	if err = errors.Join(err, shown.Close()); err != nil {
		return err
	}
	return show(c, logText{r.ID(), text.String(), where}, func(*page) {})
}

func copyLog(w io.Writer, s *site.Site, r run.Run) error {
	text, err := view.Log(s, r)
	if err != nil {
		return err
	}
	if len(text) == 0 && view.LogElsewhere(s, r) == nil {
		note("run %s has no output", r.ID())
	}
	_, err = w.Write(text)
	return err
}

// readable returns a writer that shows an agent's stream as a conversation, if asked to.
func readable(w io.Writer, conversation bool) io.WriteCloser {
	if conversation {
		return provider.NewTranscript(w)
	}
	return unclosed{w}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func hasPrompts(s *site.Site, name string) bool {
	j := s.Set.Job(name)
	return j != nil && j.Agent != nil
}
