package proc

import (
	"errors"
	"os"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"
)

// usualGrace is read before TestMain shortens it.
var usualGrace = grace

func TestKillComesFiveSecondsAfterTerm(t *testing.T) {
	defer func(short time.Duration) { grace = short }(grace)
	grace = usualGrace
	marker := NewMarker()
	// stubborn starts a process that ignores TERM. leave lets it exit, if it still can.
	stubborn := func() (leave func() error) {
		cmd := exec.Command("sh", "-c", "trap '' TERM; echo; read line; exit 0")
		cmd.Env = append(os.Environ(), markerName+"="+marker)
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		_, _ = out.Read(make([]byte, 1))
		return func() error { return errors.Join(in.Close(), cmd.Wait()) }
	}
	early, late := stubborn(), stubborn()
	synctest.Test(t, func(t *testing.T) {
		go EndLeftovers(marker, Identity{})
		time.Sleep(5*time.Second - time.Millisecond)
		before := early()
		time.Sleep(100 * time.Millisecond) // it looks every 50 ms
		if after := late(); before != nil || after == nil {
			t.Errorf("just before 5 s one ends with %v, and just after with %v", before, after)
		}
		time.Sleep(time.Minute) // for it to find them gone
	})
}
