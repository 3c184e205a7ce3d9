package live

import (
	"errors"

	"github.com/walle/walle/state"
)

// sweep clears away the records of dead workers, but for the one about to be
// taken over. Trouble with another run's record must not stop this run, so what
// fails is left for the next sweep.
func (s *Supervisor) sweep(except string) {
	entries, _ := s.store.List(folder)
	for _, e := range entries {
		if key := folder + "/" + e.Name; key != except && !e.Folder {
			_ = s.retire(key)
		}
	}
}

// retire marks an expired record, and removes one that has kept its mark for a
// whole lease. When a machine wakes, every lease has expired although the
// workers are alive, and they need that time to say so.
func (s *Supervisor) retire(key string) error {
	r, err := s.read(key)
	if _, corrupt := errors.AsType[*state.CorruptError](err); corrupt {
		_, err = state.SetAside[record](s.store, key, nil)
		return err
	}
	if err != nil || r.live(s.Now()) {
		return err
	}
	var dead bool
	err = state.Update(s.store, key, func(r *record, exists bool) error {
		now := s.Now()
		dead = false
		switch {
		case !exists || r.live(now):
			return state.Unchanged
		case r.MissedAt.IsZero():
			r.MissedAt = now.UTC()
		case age(r.MissedAt, now) < lease:
			return state.Unchanged
		default:
			dead = true
			r.renew("sweep", now) // as in Close, the lease keeps a successor out until it is deleted
		}
		return nil
	})
	if err != nil || !dead {
		return err
	}
	return s.store.Delete(key)
}
