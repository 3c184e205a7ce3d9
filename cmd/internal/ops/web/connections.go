package web

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// A door is a listener that admits only so many connections at once. Others wait
// in the kernel's queue.
type door struct {
	net.Listener
	seats  chan struct{}
	closed chan struct{}
	close  func()

	mu   sync.Mutex
	busy map[net.Conn]bool // with a request
}

func newDoor(l net.Listener, seats int) *door {
	d := &door{Listener: l, seats: make(chan struct{}, seats), closed: make(chan struct{}), busy: map[net.Conn]bool{}}
	d.close = sync.OnceFunc(func() { close(d.closed) })
	return d
}

func (d *door) Accept() (net.Conn, error) {
	select {
	case d.seats <- struct{}{}:
	case <-d.closed:
		return nil, net.ErrClosed
	}
	c, err := d.Listener.Accept()
	if err != nil {
		<-d.seats
	}
	return c, err
}

func (d *door) Close() error {
	d.close()
	return d.Listener.Close()
}

// track is an http.Server's ConnState. A WebSocket gives up its seat, as those have their own bound.
func (d *door) track(c net.Conn, state http.ConnState) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch delete(d.busy, c); state {
	case http.StateActive:
		d.busy[c] = true
	case http.StateClosed, http.StateHijacked:
		<-d.seats
	}
}

// drain waits until no request is in progress, after a moment for those just admitted to begin.
func (d *door) drain(limit time.Duration) {
	for deadline, busy := time.Now().Add(limit), 1; busy > 0 && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		d.mu.Lock()
		busy = len(d.busy)
		d.mu.Unlock()
	}
}
