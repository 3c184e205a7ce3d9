package keeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
)

// ErrDied means that a keeper ended without a result. If it had claimed a run,
// the next tick finds that run lost.
var ErrDied = errors.New("its keeper died")

// A Client is the starter's end of one keeper process.
type Client struct {
	cmd     *exec.Cmd
	orders  io.WriteCloser
	reports *json.Decoder
	stderr  lastWords
}

// Start starts a keeper in a session of its own, holding none of the caller's
// streams, so that neither a signal to the caller nor cron's mail pipe reaches it.
func Start(l *ledger.Ledger) (*Client, error) {
	self, err := proc.Executable()
	if err != nil {
		return nil, err
	}
	c := &Client{cmd: exec.Command(self, Arg, l.Store.Dir(), strconv.FormatInt(int64(l.Clock), 10))}
	c.cmd.Dir, c.cmd.Stderr, c.cmd.SysProcAttr = "/", &c.stderr, &syscall.SysProcAttr{Setsid: true}
	if c.orders, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	reports, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.reports = json.NewDecoder(reports)
	if proc.WithTimerSlack(time.Millisecond, func() { err = c.cmd.Start() }); err != nil {
		return nil, fmt.Errorf("cannot start a keeper: %w", err)
	}
	return c, nil
}

// Do gives the keeper an order and waits for its result, passing on each report
// before that. After an error, or a result that says it is retiring, the keeper
// is of no more use.
func (c *Client) Do(o Order, hear func(Report)) (Result, error) {
	err := json.NewEncoder(c.orders).Encode(o)
	for err == nil {
		var r Report
		if err = c.reports.Decode(&r); r.Result != nil {
			return *r.Result, nil
		} else if err == nil {
			hear(r)
		}
	}
	c.orders.Close()
	err = fmt.Errorf("%w (%v)", ErrDied, c.cmd.Wait()) //nolint:errorlint // the exit status is only detail
	if said := c.stderr.String(); said != "" {
		err = fmt.Errorf("%w: %s", err, said)
	}
	return Result{}, err
}

// Withdraw makes the keeper give up an order that is still waiting for a seat.
func (c *Client) Withdraw() { c.orders.Close() }

// Close tells the keeper that there are no more orders. It ends when its work does.
func (c *Client) Close() {
	c.orders.Close()
	go func() { _ = c.cmd.Wait() }()
}

// Nudge tells a run's keeper to look for a cancellation in the job's record. The
// request is in the record so that it cannot hit the keeper's next run instead.
// A keeper on another host looks by itself.
func Nudge(l *ledger.Ledger, live *job.Live) error {
	if l.Elsewhere(live.Run) {
		return nil
	}
	return proc.Identity(live.Keeper).Signal(nudge)
}

const nudge = syscall.SIGUSR1
