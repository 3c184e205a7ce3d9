package install

import (
	"context"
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
	var out, said strings.Builder
	result, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: "/", Env: env, Stdout: &out, Stderr: &said, Timeout: time.Minute})
	if err == nil && !result.OK() {
		text := strings.TrimPrefix(strings.TrimSpace(said.String()), "walle: ")
		err = fmt.Errorf("%s: %s (%s)", filepath.Base(argv[0]), text, result)
	}
	return out.String(), err
}
