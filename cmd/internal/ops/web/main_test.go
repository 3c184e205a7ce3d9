package web

import (
	"os"
	"testing"

	"github.com/walle/walle/cmd/internal/agent/worker"
	"github.com/walle/walle/cmd/internal/engine/keeper"
)

// TestMain lets the test binary be the keeper of the runs that its servers start.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == keeper.Arg {
		os.Exit(keeper.Main(os.Args[2:], worker.Agents{}))
	}
	os.Exit(m.Run())
}
