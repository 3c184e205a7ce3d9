package lab

import (
	"context"
	"time"
)

// patience bounds a wait for what is sure to happen. It is counted out in
// pauses, so that time spent stopped or asleep does not use it up.
const patience = time.Minute

// Await waits until done reports true.
func (l *Lab) Await(what string, done func() bool) {
	const pause = 10 * time.Millisecond
	for waited := time.Duration(0); l.err == nil && !done(); waited += pause {
		time.Sleep(pause)
		l.persist(what, waited)
	}
}

// wait reports whether done was closed, with nothing going wrong first.
func (l *Lab) wait(what string, done <-chan struct{}) bool {
	for waited := time.Duration(0); l.err == nil; waited += time.Second {
		select {
		case <-done:
			return true
		case <-l.ctx.Done():
		case <-time.After(time.Second):
		}
		l.persist(what, waited)
	}
	return false
}

func (l *Lab) persist(what string, waited time.Duration) {
	l.Check(context.Cause(l.ctx))
	l.Expect(waited < patience, "gave up waiting for %s", what)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
