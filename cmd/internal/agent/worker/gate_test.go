package worker

import (
	"testing"
	"time"

	"github.com/walle/walle/state/live"
)

func TestWaitingOnTheGateIsNoStall(t *testing.T) {
	for judging, want := range []bool{true, false} {
		ended := false
		l := &launch{end: func(error) { ended = true }, judging: judging}
		l.heard.Store(new(time.Now().Add(-time.Hour)))
		if l.watch(live.Status{}, time.Minute); ended != want {
			t.Errorf("with %d calls at the gate, ended is %v", judging, ended)
		}
	}
}
