package soak

import (
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

// The lasting store's jobs. Only index may repeat a slot, so it counts only its first go.
const recipes = `
name: steady
schedule: "* * * * *"
env: {API_TOKEN: soak-7Qx91abc}
run: echo "$WALLE_SLOT" >> ~/steady; echo "signed in with $API_TOKEN"
---
name: follower
after: steady
run: echo "$WALLE_SLOT" >> ~/follower
---
name: flaky
schedule: every 5m
breaker: {failures: 2, probes: [10m, 30m], keep_probing: 30m}
run: echo "$WALLE_SLOT" >> ~/flaky; test ! -e ~/outage || { echo connection refused >&2; exit 1; }
---
name: index
schedule: "*/10 * * * *"
if_interrupted: rerun
lock: disk
run: test "$WALLE_REASON" != due || echo "$WALLE_SLOT" >> ~/index
---
kind: Automation
name: pay
schedule: "*/15 * * * *"
if_interrupted: hold
lock: disk
budget: {max_runs_per_day: 100}
workspace: isolated
phases:
  - {run: echo draft > invoice, if_interrupted: rerun}
  - run: echo "$WALLE_SLOT" >> ~/pay; test ! -e ~/outage
`

func jobs() []string { return []string{"steady", "follower", "flaky", "index", "pay"} }

const (
	ticksPerSpell = 40
	week          = 7 * 24 * time.Hour // longer than a spell's clock can run

	// Everything in state has a cap, so these jobs have one too, however long they
	// run. These leave some room above where they level off.
	maxStateFiles = 320
	maxStateBytes = 400 << 10
)

// A driver takes the lasting store through one spell.
type driver struct {
	*lab.Lab
	Spell
	random     *rand.Rand
	began, now time.Duration
	times      []time.Duration
}

// drive deals the store the faults that follow from seed and cycle alone, in a
// week of its own, and then checks that it gets over them.
func drive(l *lab.Lab, seed uint32, cycle, weeks int) *Spell {
	start := time.Duration(weeks) * week
	d := &driver{Lab: l, Spell: Spell{Faults: map[string]int{}}, random: rand.New(rand.NewPCG(uint64(seed), uint64(cycle))), began: start, now: start}
	d.Recipes(recipes)
	d.calm()
	d.Walle(d.now, "accept", "pay", "--yes")
	d.tick()
	d.damageRecord()
	for i := 0; i < ticksPerSpell && d.Err() == nil; i++ {
		d.now += time.Duration(1+d.random.IntN(10)) * time.Minute
		d.strike()
		d.ExpectInvariants()
	}
	d.recover()
	d.measure()
	d.LeftoverProcesses = d.Close()
	d.Expect(d.LeftoverProcesses == 0, "%d processes were left over", d.LeftoverProcesses)
	return &d.Spell
}

func (d *driver) tick() {
	took := d.Start(d.now, "tick").Wait(0)
	if d.Settle(); d.Err() == nil {
		d.Ticks, d.times = d.Ticks+1, append(d.times, took)
	}
}

func (d *driver) calm() {
	d.Mend()
	d.Switch("outage", false)
	d.Switch(lab.Offline, false)
}

// recover ends the faults and does what a person would. Every job must then run.
func (d *driver) recover() {
	d.calm()
	d.now += time.Hour
	d.tick()
	d.attend()
	effects := map[string]int{}
	for _, name := range jobs() {
		effects[name] = len(d.Lines(name))
	}
	d.now += time.Hour
	d.tick()
	for _, name := range jobs() {
		d.Expect(len(d.Lines(name)) > effects[name], "%s did not run again once the faults had ended", name)
	}
	d.ExpectNoRepeats(jobs()...)
	d.ExpectDrained()
	d.Expect(len(d.Inbox()) == 0, "the inbox is not empty, with nothing wrong")
	d.ExpectInvariants()
}

// attend deals with all that walle keeps for as long as a person has not.
func (d *driver) attend() {
	for _, item := range d.Inbox() {
		switch item.Type {
		case event.NeedsYou:
			d.Walle(d.now, "reconcile", item.ID, "--resolution", "cancel", "--note", "a soak", "--yes")
		case event.CorruptRecord:
			d.Walle(d.now, "inbox", "review", item.ID)
		}
	}
	if dead, _ := d.Ledger().DeadLetters(); len(dead) > 0 {
		d.Start(d.now, "doctor", "--repair", "retry_dead_notifications", "--yes").Wait()
	}
	d.Delete("state/quarantine")
}

func (d *driver) measure() {
	if slices.Sort(d.times); len(d.times) > 0 {
		median, longest := d.times[len(d.times)/2].Milliseconds(), d.times[len(d.times)-1].Milliseconds()
		d.TickMedianMS, d.TickMaxMS = &median, &longest
	}
	d.Check(filepath.WalkDir(d.Path("state"), func(_ string, e fs.DirEntry, err error) error {
		if err != nil || strings.HasPrefix(e.Name(), "faults.") {
			return err
		}
		info, err := e.Info()
		if d.StateFiles++; err == nil && !e.IsDir() {
			d.StateBytes += info.Size()
		}
		return err
	}))
	d.Expect(d.StateFiles <= maxStateFiles && d.StateBytes <= maxStateBytes,
		"state has grown to %d files and %d bytes, past its bound of %d and %d", d.StateFiles, d.StateBytes, maxStateFiles, maxStateBytes)
}
