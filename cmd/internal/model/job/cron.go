package job

import "time"

// lastingDoubt is how long a crontab may be unreadable before a person is asked about its jobs.
const lastingDoubt = 10 * time.Minute

// FollowCron keeps an imported job off from when some host's crontab has its line until
// none has, unless a person enables it meanwhile. Slots up to either moment are cron's.
func (r *Record) FollowCron(hosts []string, doubt string, now time.Time) {
	if live := len(hosts) > 0; live && len(r.CronOn) == 0 || !live && r.WithCron {
		r.WithCron = live
		r.Slots.cede(now)
	}
	if doubt == "" {
		r.CronDoubtAt = time.Time{}
	} else if r.CronDoubt == "" {
		r.CronDoubtAt = now
	}
	r.CronOn, r.CronDoubt = hosts, doubt
}

// offInDoubt reports whether the job has been kept off for a while, for a line that cron may not have.
func (r *Record) offInDoubt(now time.Time) bool {
	return r.WithCron && r.CronDoubt != "" && now.Sub(r.CronDoubtAt) >= lastingDoubt
}
