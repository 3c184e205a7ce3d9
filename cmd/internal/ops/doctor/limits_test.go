package doctor

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/ops/view"
)

func TestHowMuchRoomIsTooLittle(t *testing.T) {
	for _, c := range []struct {
		bytes, inodes uint64
		want          Status
	}{
		{200 << 20, 5000, OK},
		{200<<20 - 1, 5000, Warning},
		{200 << 20, 4999, Warning},
		{2 << 20, 50, Warning},
		{2<<20 - 1, 50, Error},
		{2 << 20, 49, Error},
	} {
		if got := room("state", unix.Statfs_t{Bsize: 1, Bavail: c.bytes, Files: 10_000, Ffree: c.inodes}); got.Status != c.want {
			t.Errorf("%d bytes and %d inodes give %s, want %s", c.bytes, c.inodes, got.Status, c.want)
		}
	}
}

func TestAnAlertNeedsAPersonAfterAnHourInTheOutbox(t *testing.T) {
	at := time.Unix(1e9, 0)
	for age, want := range map[time.Duration]Status{time.Hour: Warning, time.Hour + time.Second: NeedsYou} {
		e := exam{now: at.Add(age), alerts: view.Alerts{Pending: 1, OldestAt: view.Time{Time: at}}}
		if got := e.outbox().Status; got != want {
			t.Errorf("after %v it is %s, want %s", age, got, want)
		}
	}
}

func TestAQuotaThatEtcdDoesNotStateIs2GiB(t *testing.T) {
	const most = (2 << 30) * 80 / 100
	for bytes, want := range map[int64]Status{most: OK, most + 1: NeedsYou} {
		e := exam{answering: []view.Member{{Bytes: &bytes}}}
		if got := e.quota().Status; got != want {
			t.Errorf("%d bytes give %s, want %s", bytes, got, want)
		}
	}
}
