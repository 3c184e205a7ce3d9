package files

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/state/internal/vfs"
)

func impatient(t *testing.T) *Dir {
	d := Open(t.TempDir(), vfs.OS{})
	d.patience = 20 * time.Millisecond
	return d
}

func TestWaitingForARecordLockGivesUp(t *testing.T) {
	d := impatient(t)
	lock, err := d.lockRecord("outbox/a.1")
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	put := func([]byte, bool) ([]byte, error) { return []byte("x"), nil }
	if err := d.Update("outbox/a.2", put); err == nil || !strings.Contains(err.Error(), "locks/outbox/a.lock is still locked") {
		t.Errorf("with the same lock: %v", err)
	}
	if err := d.Update("outbox/b.1", put); err != nil {
		t.Errorf("with another lock: %v", err)
	}
}

func TestAStoppedProbeIsNotAHolder(t *testing.T) {
	d := impatient(t)
	lease, err := d.Hold("a")
	if err != nil {
		t.Fatal(err)
	}
	probe := newLock(d.leasePath("a", ".lock"), os.O_RDONLY)
	defer probe.Close()
	if err := errors.Join(lease.Release(), probe.RLock()); err != nil {
		t.Fatal(err)
	}
	if held, err := d.Held("a"); held || err != nil {
		t.Errorf("Held = %v, %v", held, err)
	}
	if _, err := d.Hold("a"); err == nil || errors.Is(err, ErrHeld) {
		t.Errorf("Hold: %v", err)
	}
}

func TestStampIsUnknownUntilAFileSettles(t *testing.T) {
	changed := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	st := unix.Stat_t{Ctim: unix.NsecToTimespec(changed.UnixNano())}
	for age, known := range map[time.Duration]bool{-time.Hour: false, 0: false, settle - 1: false, settle: true} {
		if got := stamp(&st, changed.Add(age)); (got != unknownStamp) != known {
			t.Errorf("at age %v the stamp is %d", age, got)
		}
	}
}
