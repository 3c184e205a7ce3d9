// Walle is cron that heals. Cron calls `walle tick` every minute; walle runs the
// jobs that are due, brings failed ones back when that is safe, and otherwise
// tells a person the real error, once.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	_ "time/tzdata" // containers often have no zone files

	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/update"
)

// version is set by a release build.
var version string

// The exit codes.
const (
	exitFailed  = 1 // the thing asked for failed, or needs a person
	exitUsage   = 2 // bad usage, or an invalid recipe
	exitRefused = 3 // it needs a confirmation that was not given
)

// An exit ends walle with a code, and an error unless all has been said.
type exit struct {
	code int
	err  error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

func main() {
	args := os.Args[1:]
	if len(args) > 0 {
		switch args[0] {
		case keeper.Arg:
			os.Exit(keeper.Main(args[1:], worker.Agents{Version: currentVersion()}))
		case confine.Arg:
			os.Exit(confine.Main(args[1:]))
		case update.Arg:
			os.Exit(update.Main(args[1:], currentVersion()))
		}
	}
	err := runApp(args)
	if err == nil {
		return
	}
	e := exit{exitFailed, err}
	if _, usage := errors.AsType[site.UsageError](err); usage {
		e.code = exitUsage
	}
	if errors.As(err, &e); e.err != nil {
		fmt.Fprintln(os.Stderr, "walle:", e.err)
	}
	os.Exit(e.code)
}

// A build is what `walle --version --json` prints.
type build struct {
	Version string `json:"version"`
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
