package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// exitTime is how long a server may take to exit once its input has ended.
const exitTime = 2 * time.Second

// A server is one conversation with CRYSTALIUM, or the lack of one.
type server struct {
	ctx     context.Context // ends at the Settings' timeout
	cancel  context.CancelFunc
	masker  *mask.Masker
	stop    func() string // ends the process, if there is one, and says how it failed, if it did
	session *mcp.ClientSession
	tool    string // empty while the server cannot be used
	trouble string // why not; empty if none is configured
}

func connect(ctx context.Context, settings spec.Settings, run Runner) *server {
	c := settings.Memory.Crystalium
	s := &server{stop: func() string { return "" }}
	s.ctx, s.cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no answer in %s", words.Duration(c.Timeout)))
	if !environ.Given(c.Address) && c.Command.IsZero() {
		return s
	}
	s.masker = secrets.Of(settings)
	if err := s.open(settings, run); err != nil {
		s.fail(err)
	}
	return s
}

func (s *server) open(settings spec.Settings, run Runner) error {
	transport, err := s.transport(settings, run)
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "walle", Version: "1"}, nil)
	if s.session, err = client.Connect(s.ctx, transport, nil); err != nil {
		return err
	}
	for tool, err := range s.session.Tools(s.ctx, nil) {
		if err != nil {
			return err
		}
		if tool.Name == "commit" || tool.Name == "crystalium.commit" { // its name before version 2
			s.tool = tool.Name
			return nil
		}
	}
	return errors.New("the server has no commit tool; check that memory.crystalium names CRYSTALIUM")
}

func (s *server) transport(settings spec.Settings, run Runner) (mcp.Transport, error) {
	c, file := settings.Memory.Crystalium, environ.Load(settings.EnvFile)
	if file.Err != nil && c.URL == "" {
		return nil, file.Err
	}
	if !c.Command.IsZero() {
		return s.start(run, proc.Command{Argv: c.Command.Args(""), Dir: filepath.Dir(settings.File), Env: file.Env()}), nil
	}
	url := file.URL(c.Address)
	if url == "" {
		return nil, fmt.Errorf("%s is not set; put it in the env_file of Settings", c.URLEnv)
	}
	return &mcp.StreamableClientTransport{Endpoint: url, MaxRetries: -1, DisableStandaloneSSE: true}, nil
}

// start does the work of mcp.CommandTransport, whose wait a keeper's reaper would rob.
func (s *server) start(run Runner, command proc.Command) mcp.Transport {
	input, requests := io.Pipe()
	answers, stdout := io.Pipe()
	capture := output.NewCapture(s.masker, nil, nil)
	command.Input, command.Stdout, command.Stderr = input, stdout, capture.Stderr()
	hangUp := func() { input.Close(); answers.Close() }
	context.AfterFunc(s.ctx, hangUp) // a write to a server that reads nothing heeds no context

	ctx, kill := context.WithCancel(s.ctx)
	ended := make(chan string, 1)
	go func() {
		result, err := run(ctx, command)
		input.Close()
		stdout.Close()
		switch said := capture.Close(); {
		case err != nil:
			ended <- err.Error()
		case result.OK() || result.Cancelled:
			ended <- ""
		default:
			ended <- result.With(said)
		}
	}()
	s.stop = sync.OnceValue(func() string {
		hangUp()
		defer kill()
		defer time.AfterFunc(exitTime, kill).Stop()
		return <-ended
	})
	return &mcp.IOTransport{Reader: answers, Writer: requests}
}

func (s *server) ready() bool {
	if s.tool != "" && s.ctx.Err() != nil {
		s.fail(s.ctx.Err())
	}
	return s.tool != ""
}

// fail ends the conversation. How a process died says more than the broken pipe that it left.
func (s *server) fail(err error) {
	cause := context.Cause(s.ctx)
	if failure := s.stop(); failure != "" {
		err = errors.New(failure)
	}
	err = cmp.Or(cause, err)
	s.tool, s.trouble = "", s.quote(err.Error())
}

// quote makes a server's words fit to be stored.
func (s *server) quote(text string) string { return line(s.masker.String(text), 300) }

// close waits for the server's goodbye only within the timeout: every outcome is recorded by now.
func (s *server) close() {
	s.stop()
	go func() {
		defer s.cancel()
		if s.session != nil {
			_ = s.session.Close()
		}
	}()
	<-s.ctx.Done()
}
