package learned

import (
	"testing"
	"time"
)

func TestAnApprovalCountsForThirtyDays(t *testing.T) {
	at := time.Unix(1e9, 0)
	s, last := Signal{}.Approved(at), at.Add(30*24*time.Hour)
	if s.Recent(last) != 1 || s.Recent(last.Add(time.Second)) != 0 {
		t.Error("it does not")
	}
}

func TestAFingerprintWaitsAMinuteAndThenTen(t *testing.T) {
	now := time.Unix(1e9, 0)
	r := Rescue{}.Claimed(now)
	for _, wait := range []time.Duration{time.Minute, 10 * time.Minute} {
		now = now.Add(wait)
		early := r.Claimed(now.Add(-time.Second))
		if r = r.Claimed(now); early.Outcome != CoolingOff || r.Outcome != Trying {
			t.Errorf("just before %v it is %s, and then %s", wait, early.Outcome, r.Outcome)
		}
	}
}

func TestAFingerprintIsToldOfHourly(t *testing.T) {
	r := Rescue{Outcome: Suppressed, WarnedAt: time.Unix(1e9, 0)}
	for after, want := range map[time.Duration]bool{time.Hour - time.Second: false, time.Hour: true} {
		if _, told := r.Warned(r.WarnedAt.Add(after)); told != want {
			t.Errorf("after %v, told is %t", after, told)
		}
	}
}
