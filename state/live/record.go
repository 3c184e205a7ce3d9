package live

import (
	"fmt"
	"hash/fnv"
	"strings"
	"time"
)

const (
	folder = "live"
	locks  = 16
	lease  = 30 * time.Second
)

type record struct {
	Worker    string    `json:"worker"` // random, for each Session
	BeatAt    time.Time `json:"beat_at"`
	MissedAt  time.Time `json:"missed_at,omitzero"` // when a sweep first found the lease expired
	Paused    bool      `json:"paused,omitempty"`
	Cancelled bool      `json:"cancelled,omitempty"`
	Queue     []Command `json:"queue,omitempty"` // oldest first
}

// keyOf puts a small hash before a dot. The store keeps a lock file for good for
// each such prefix, so there are only a few however many ids come and go.
func keyOf(id string) (string, error) {
	if id == "" || strings.Contains(id, "/") {
		return "", fmt.Errorf("%q is not the id of a run; give one such as backup.12", id)
	}
	h := fnv.New32a()
	h.Write([]byte(id))
	return fmt.Sprintf("%s/%x.%s", folder, h.Sum32()%locks, id), nil
}

// age counts both ways, or a clock set back would keep a dead worker's lease alive.
func age(t, now time.Time) time.Duration { return now.Sub(t).Abs() }

func (r *record) live(now time.Time) bool { return r.Worker != "" && age(r.BeatAt, now) < lease }

func (r *record) status(now time.Time) Status {
	return Status{Live: r.live(now), Paused: r.Paused, Cancelled: r.Cancelled, Queued: len(r.Queue)}
}

func (r *record) renew(worker string, now time.Time) {
	r.Worker, r.BeatAt, r.MissedAt = worker, now.UTC(), time.Time{}
}

func (r *record) receive(c Command) error {
	switch c.Kind {
	case Pause:
		r.Paused = !r.Cancelled
	case Resume:
		r.Paused = false
	case Cancel:
		r.Cancelled, r.Paused = true, false
	default:
		if len(r.Queue) >= maxQueued {
			return ErrQueueFull
		}
		r.Queue = append(r.Queue, c)
	}
	return nil
}

// take removes the texts of a kind from the queue, and returns them.
func (r *record) take(kind Kind) []string {
	var texts []string
	var rest []Command
	for _, c := range r.Queue {
		if c.Kind == kind {
			texts = append(texts, c.Text)
		} else {
			rest = append(rest, c)
		}
	}
	r.Queue = rest
	return texts
}
