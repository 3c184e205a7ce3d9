package job

import (
	"hash/fnv"
	"slices"
	"time"

	"github.com/walle/walle/spec"
)

const (
	// fresh is how long a slot counts as current rather than missed.
	fresh = time.Minute
	// unevenness is how far a tick may stray from the minute.
	unevenness = 5 * time.Second
	// keptRanges bounds the memory of slots that started.
	keptRanges = 32
)

// Slots tracks a job's place in its schedule. A slot is named by its scheduled
// instant, and falls due Offset later.
type Slots struct {
	Schedule string        `json:"schedule,omitempty"` // what the fields below refer to
	Anchor   time.Time     `json:"anchor,omitzero"`    // the phase of an `every` schedule
	Offset   time.Duration `json:"offset,omitempty"`   // the jitter
	Through  time.Time     `json:"through,omitzero"`   // slots up to here have run or been let go
	Owed     bool          `json:"owed,omitempty"`     // a slot fell due and was kept waiting, so catch_up does not expire it
	Started  []Range       `json:"started,omitempty"`  // never to run again, wherever the clock goes; latest last

	Boot   string    `json:"boot,omitempty"`  // for @reboot: the identity of the boot last seen
	Booted time.Time `json:"booted,omitzero"` // that boot's slot, until it starts
}

// A Range is a run of consecutive slots.
type Range struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Jitter returns a job's stable offset on a host.
func Jitter(j *spec.Job, host string) time.Duration {
	seconds := uint64(j.Jitter / time.Second)
	if seconds == 0 {
		return 0
	}
	h := fnv.New64a()
	h.Write([]byte(j.Name + "@" + host))
	return time.Duration(h.Sum64()%seconds) * time.Second
}

// follow takes up a new or edited schedule, from the present on.
func (s *Slots) follow(j *spec.Job, host string, now time.Time) {
	s.Offset = Jitter(j, host)
	name := j.Schedule.String()
	if name != "" && j.Schedule.Every() == 0 {
		name += " " + j.Schedule.Zone().String()
	}
	if name == s.Schedule {
		return
	}
	s.Schedule, s.Anchor = name, time.Time{}
	s.letGo(now)
	if period := j.Schedule.Every(); period > 0 {
		s.Anchor = now.Truncate(time.Second)
		s.Through = s.Anchor.Add(-time.Second)
		if n := len(s.Started); n > 0 && now.Sub(s.Started[n-1].To).Abs() < period {
			s.Anchor, s.Through = s.Started[n-1].To, s.Started[n-1].To
		}
	}
}

// letGo drops every slot that is no longer current.
func (s *Slots) letGo(now time.Time) {
	s.Through = later(s.Through, now.Add(-s.Offset-fresh))
	s.Owed, s.Boot, s.Booted = false, "", time.Time{}
}

// cede leaves every slot up to now to the scheduler that has had the job so far.
func (s *Slots) cede(now time.Time) {
	s.letGo(now)
	s.Through = later(s.Through, now)
}

// A calendar is Slots with the schedule that gives them meaning.
type calendar struct {
	*Slots
	schedule spec.Schedule
	catchUp  time.Duration
}

func (s *Slots) of(j *spec.Job) calendar {
	return calendar{s, j.Schedule.From(s.Anchor), j.CatchUp}
}

// offset is the jitter, which a new `every` job is spared so that it runs at once.
func (c calendar) offset() time.Duration {
	if c.schedule.Every() > 0 && len(c.Started) == 0 {
		return 0
	}
	return c.Offset
}

// early is how long before its time a slot may start. Without it, an interval
// whose phase is just after the tick's would run a minute late.
func (c calendar) early() time.Duration { return min(unevenness, c.schedule.Every()/4) }

func (c calendar) dueAt(slot time.Time) time.Time { return slot.Add(c.offset()) }

// age reports whether a slot is current, and whether catch_up still allows it.
func (c calendar) age(slot, now time.Time) (current, allowed bool) {
	limit := fresh
	if c.schedule.Every() > 0 || c.Offset > 0 {
		limit += unevenness // these do not fall on the minute
	}
	age := now.Sub(c.dueAt(slot))
	return age < limit, age < limit || age <= c.catchUp
}

// due returns the slot to run now, among those that fell due at or after floor.
func (c calendar) due(floor, now time.Time) (time.Time, bool) {
	if c.schedule.IsZero() {
		return time.Time{}, false
	}
	if c.schedule.AtBoot() {
		return c.Booted, c.bootDue(now)
	}
	open := func(slot time.Time) bool {
		_, allowed := c.age(slot, now)
		return slot.After(c.Through) && c.started(slot) == nil && !c.dueAt(slot).Before(floor) && (allowed || c.Owed)
	}
	at := now.Add(-c.offset())
	last := c.schedule.Prev(at)
	coming := last
	if c.early() > 0 {
		coming = c.schedule.Prev(at.Add(c.early()))
	}
	// A slot that its jitter puts just after one tick must not be passed over by the next.
	if past := c.Offset % time.Minute; past > 0 && past < unevenness && c.schedule.Every() == 0 {
		following := c.schedule.Next(c.Through)
		if current, _ := c.age(following, now); current && following.Before(last) && open(following) {
			return following, true
		}
	}
	if current, _ := c.age(last, now); current && open(last) {
		return last, true
	}
	if open(coming) {
		return coming, true
	}
	return last, open(last)
}

// next returns the first slot that has not run and falls due at or after floor.
func (c calendar) next(floor time.Time) time.Time {
	if c.schedule.IsZero() {
		return time.Time{}
	}
	if c.schedule.AtBoot() {
		return c.Booted
	}
	slot := c.schedule.Next(c.after(floor))
	for r := c.started(slot); r != nil; r = c.started(slot) {
		slot = c.schedule.Next(r.To)
	}
	return slot
}

// after returns the instant past which slots are still to be accounted for.
func (c calendar) after(floor time.Time) time.Time {
	if floor.IsZero() {
		return c.Through
	}
	return later(c.Through, floor.Add(-c.offset()-time.Nanosecond))
}

func (s *Slots) started(slot time.Time) *Range {
	for i, r := range s.Started {
		if !slot.Before(r.From) && !slot.After(r.To) {
			return &s.Started[i]
		}
	}
	return nil
}

// start records that slot is starting, and returns how many since floor it stands in for.
func (c calendar) start(slot, floor time.Time) (missed int) {
	if slot.Equal(c.Booted) {
		c.Booted = time.Time{}
	}
	if c.started(slot) != nil {
		return 0
	}
	if from := c.after(floor); slot.After(from) && !c.schedule.AtBoot() {
		missed = c.schedule.Count(from, slot) - 1
	}
	c.Through, c.Owed = later(c.Through, slot), false
	// Not just the latest range: hosts whose clocks differ take turns at extending one each.
	started := Range{slot, slot}
	for i, r := range slices.Backward(c.Started) {
		if r.To.Before(slot) && c.schedule.Next(r.To).Equal(slot) {
			started.From, c.Started = r.From, slices.Delete(slices.Clone(c.Started), i, i+1)
			break
		}
	}
	c.Started = append(c.Started, started)
	c.Started = c.Started[max(0, len(c.Started)-keptRanges):]
	return missed
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// sooner returns the earlier of two deadlines, where zero means none.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// RanAhead returns the next slot after now if it has already run, under a clock that was ahead.
func (s *Slots) RanAhead(j *spec.Job, now time.Time) (time.Time, bool) {
	if j.Schedule.IsZero() {
		return time.Time{}, false
	}
	slot := s.of(j).schedule.Next(now.Add(unevenness - s.Offset))
	return slot, s.started(slot) != nil
}

// Upcoming returns when the next n slots that have not run fall due, whether or not
// the job will be able to run in them. Nothing is known of the boots to come.
func (s Slots) Upcoming(j *spec.Job, host string, n int, now time.Time) []time.Time {
	if j.Schedule.AtBoot() {
		return nil
	}
	s.follow(j, host, now)
	schedule := j.Schedule.From(s.Anchor)
	times := make([]time.Time, n)
	for i, slot := 0, now.Add(-s.Offset); i < n; i++ {
		slot = schedule.Next(slot)
		for r := s.started(slot); r != nil; r = s.started(slot) {
			slot = schedule.Next(r.To)
		}
		times[i] = slot.Add(s.Offset)
	}
	return times
}
