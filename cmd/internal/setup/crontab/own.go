package crontab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
)

// Own returns the user's crontab. It is empty only if cron says that there is none.
func Own(ctx context.Context) (Table, error) { return own(ctx, time.Minute) }

func own(ctx context.Context, limit time.Duration) (Table, error) {
	text, err := command(ctx, limit, "", "-l")
	if err == nil {
		return Split(text), nil
	}
	said := err.Error()
	busybox := strings.Contains(said, "can't open") && strings.Contains(said, "No such file")
	if text == "" && (strings.Contains(said, "no crontab for") || busybox) {
		return nil, nil
	}
	return nil, fmt.Errorf("cannot read your crontab: %w\n  hint: see that `crontab -l` works", err)
}

// Save makes t the user's crontab.
func (t Table) Save(ctx context.Context) error {
	arg := "-"
	if len(t) == 0 {
		arg = "-r"
	}
	if _, err := command(ctx, time.Minute, t.String(), arg); err != nil {
		return fmt.Errorf("cannot write your crontab: %w\n  hint: see that `crontab -e` can save it, then try again", err)
	}
	return nil
}

func command(ctx context.Context, limit time.Duration, stdin, arg string) (string, error) {
	out, err := proc.Output(ctx, proc.Command{
		Argv: []string{"crontab", arg}, Env: append(os.Environ(), "LC_ALL=C", "CRONTAB_NOHEADER=Y"), Stdin: stdin, Timeout: limit,
	}, 16<<20)
	if f, ok := errors.AsType[proc.Failure](err); ok && f.Result.TimedOut {
		err = fmt.Errorf("`crontab %s` %w after %s", arg, proc.Failure{Result: f.Result}, words.Duration(limit))
	} else if ok {
		err = fmt.Errorf("`crontab %s` failed: %w", arg, f)
	}
	return out, err
}
