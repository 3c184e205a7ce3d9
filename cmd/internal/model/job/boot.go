package job

import (
	"time"

	"github.com/walle/walle/spec"
)

// observeBoot gives an @reboot job a slot when the machine has booted since the job
// was last seen. As under cron, the boot in which it was added or switched on has none.
func (s *Slots) observeBoot(j *spec.Job, boot string, now time.Time) {
	if !j.Schedule.AtBoot() || boot == "" || boot == s.Boot {
		return
	}
	if s.Boot != "" {
		// A machine with no clock battery may wake to the same time twice.
		for s.Booted = now.Truncate(time.Second); s.started(s.Booted) != nil; {
			s.Booted = s.Booted.Add(time.Second)
		}
	}
	s.Boot = boot
}

// bootDue reports whether this boot's slot may start. No later slot would stand in
// for it, so it outlasts catch_up and cooldowns.
func (c calendar) bootDue(now time.Time) bool {
	return !c.Booted.IsZero() && (c.Offset == 0 || !now.Before(c.dueAt(c.Booted)))
}
