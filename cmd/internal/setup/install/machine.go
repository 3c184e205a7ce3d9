package install

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/proc"
)

// AvoidTurnOfMinute waits out the seconds in which cron reads its tables and ticks
// start. A change made then might come before the one and after the other.
func AvoidTurnOfMinute(ctx context.Context, c clock.Clock) {
	const before, after = 5 * time.Second, 3 * time.Second
	now := c.Now()
	clock.Sleep(ctx, now.Add(before).Truncate(time.Minute).Add(after).Sub(now))
}

// run returns a program's output. A nil env is this process's.
func run(ctx context.Context, env []string, argv ...string) (string, error) {
	out, err := proc.Output(ctx, proc.Command{Argv: argv, Dir: "/", Env: env, Timeout: time.Minute}, 16<<20)
	if f, ok := errors.AsType[proc.Failure](err); ok {
		err = fmt.Errorf("%s: %s (%s)", filepath.Base(argv[0]), strings.TrimPrefix(f.Said, "walle: "), f.Result)
	}
	return out, err
}
