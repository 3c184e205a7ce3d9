package soak

import (
	"time"

	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

// Every draw here is made whatever became of the last, so that a seed deals the
// same faults however the ticks' processes happened to interleave.

// strike runs the next tick, with a fault more often than not.
func (d *driver) strike() {
	switch d.random.IntN(12) {
	case 0, 1, 2:
		d.inject(lab.Kill)
	case 3, 4:
		d.inject(lab.Fail)
	case 5:
		d.inject(lab.Full)
	case 6:
		const ticks = 4
		d.Race(d.now, ticks)
		d.Ticks += ticks
		d.Faults["race"]++
	case 7:
		d.flip("outage")
	case 8:
		d.flip(lab.Offline)
	case 9:
		d.jump()
	default:
		d.tick()
	}
}

// inject puts a fault at a random step, which a short tick may never reach.
func (d *driver) inject(fault lab.Fault) {
	const longTick = 120
	n := 1 + d.random.IntN(longTick)
	d.Inject(fault, n)
	d.Start(d.now, "tick").Wait(-1, 0, 1)
	d.Mend() // first, or a keeper with no room for its result would wait for good
	d.Settle()
	if d.Ticks++; len(d.Steps()) >= n {
		d.Faults[string(fault)]++
	}
}

func (d *driver) flip(name string) {
	on := d.random.IntN(3) > 0
	if d.Switch(name, on); on {
		d.Faults[name]++
	}
	d.tick()
}

// jump moves the clock by hours forward or minutes back. It never goes back past
// the spell's start, since a record rebuilt then knows only the slots in history.
func (d *driver) jump() {
	if d.random.IntN(2) == 0 {
		d.now += time.Duration(1+d.random.IntN(3)) * time.Hour
		d.Faults["sleep"]++
	} else {
		d.now = max(d.began, d.now-time.Duration(11+d.random.IntN(20))*time.Minute)
		d.Faults["clock_back"]++
	}
	d.tick()
}

// damageRecord cuts short the record of a job that walle rebuilds by itself.
func (d *driver) damageRecord() {
	names := []string{"steady", "follower", "flaky", "index"}
	path := "state/jobs/" + names[d.random.IntN(len(names))] + ".json"
	text := d.Read(path)
	d.Write(path, text[:len(text)*d.random.IntN(90)/100])
	d.Faults["corrupt"]++
	d.tick()
}
