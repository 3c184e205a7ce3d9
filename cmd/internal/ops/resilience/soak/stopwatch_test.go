package soak

import (
	"testing"
	"time"
)

func TestAGapIsNotSoakTime(t *testing.T) {
	start := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	w := &stopwatch{last: start}
	for _, at := range []time.Duration{time.Second, 3 * time.Second, 8 * time.Hour, 8*time.Hour + time.Second, time.Hour, time.Hour + time.Second} {
		w.beat(func() time.Time { return start.Add(at) })
	}
	if w.ran != 5*time.Second {
		t.Errorf("it ran for %v", w.ran)
	}
	want := Gap{"sleep", stamp(start.Add(3 * time.Second)), stamp(start.Add(8 * time.Hour))}
	if len(w.gaps) != 1 || w.gaps[0] != want {
		t.Errorf("the gaps are %v", w.gaps)
	}
}
