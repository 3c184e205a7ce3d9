package job

import "time"

// FollowCron keeps an imported job off from when some host's crontab has its line until
// none has, unless a person enables it meanwhile. Slots up to either moment are cron's.
func (r *Record) FollowCron(hosts []string, doubt string, now time.Time) {
	if live := len(hosts) > 0; live && len(r.CronOn) == 0 || !live && r.WithCron {
		r.WithCron = live
		r.Slots.cede(now)
	}
	r.CronOn, r.CronDoubt = hosts, doubt
}
