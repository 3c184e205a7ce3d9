package ledger

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
)

// FollowCron returns the change that tells a job's record whether its line is live in this
// host's crontab. If unread says why that is in doubt, a line that was last found live still counts.
func (l *Ledger) FollowCron(live bool, unread error) Change {
	own := func(host string) bool { return host == l.Here || l.Fleet == nil } // outside a fleet, any name is one that this host has had
	return func(r *job.Record, now time.Time) error {
		hosts := slices.DeleteFunc(slices.Clone(r.CronOn), own)
		_, owner := job.SplitInstance(r.Name)
		if (live || unread != nil && len(hosts) < len(r.CronOn)) && (owner == "" || owner == l.Here) {
			hosts = append(hosts, l.Here)
			slices.Sort(hosts)
		}
		var doubt string
		switch {
		case len(hosts) == 0:
		case hosts[0] == l.Here && unread != nil:
			doubt, _ = words.SplitHint(unread)
		case hosts[0] == l.Here:
		case l.lists(hosts[0]):
			doubt = r.CronDoubt
		default:
			doubt = "its line was in the crontab of " + hosts[0] + ", which is not one of the fleet's hosts"
		}
		r.FollowCron(hosts, doubt, now)
		return nil
	}
}
