package learned

import (
	"slices"
	"time"
)

// A rule is learned from Threshold approvals by hand within SignalWindow.
const (
	Threshold    = 3
	SignalWindow = 30 * 24 * time.Hour
)

// A Signal is a call that a person approved after the gate had escalated it.
type Signal struct {
	ID    string      `json:"id"`
	Tool  string      `json:"tool"`
	Input string      `json:"input"`
	Dir   string      `json:"dir,omitempty"`
	At    []time.Time `json:"at"` // the latest approvals, oldest first
}

func (s Signal) name() string { return s.ID }

func (s Signal) worth() (bool, time.Time) {
	if len(s.At) == 0 {
		return false, time.Time{}
	}
	return len(s.At) > 1, s.At[len(s.At)-1]
}

// Approved returns the signal after one more approval.
func (s Signal) Approved(now time.Time) Signal {
	s.At = append(slices.Clone(s.At[max(0, len(s.At)-Threshold+1):]), now)
	return s
}

// Recent counts the approvals that still count.
func (s Signal) Recent(now time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(s.At), func(at time.Time) bool { return now.Sub(at) > SignalWindow }))
}
