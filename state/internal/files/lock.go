package files

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// lockName maps keys to locks. Lock files are never deleted, so the records
// that come and go (runs, and ids such as outbox/backup.17) share their job's.
func lockName(key string) string {
	if run, ok := strings.CutPrefix(key, "runs/"); ok {
		if job, _, nested := strings.Cut(run, "/"); nested {
			return "runs/" + job
		}
	}
	folder, base := path.Split(key)
	stem, _, _ := strings.Cut(base, ".")
	return folder + stem
}

// lockRecord waits for the lock on a key.
func (d *Dir) lockRecord(key string) (*flock.Flock, error) {
	lock := newLock(filepath.Join(d.root, locksFolder, lockName(key)+".lock"), os.O_CREATE)
	return lock, d.await(lock, func() (bool, error) { return d.tryLock(lock) })
}

func newLock(path string, flag int) *flock.Flock {
	// O_NONBLOCK means nothing to a plain file, and saves package os four fcntls.
	return flock.New(path, flock.SetFlag(flag|os.O_RDONLY|unix.O_NONBLOCK))
}

// tryLock tries once for an exclusive lock, making its folder if need be.
func (d *Dir) tryLock(lock *flock.Flock) (bool, error) {
	locked, err := lock.TryLock()
	if !errors.Is(err, fs.ErrNotExist) {
		return locked, err
	}
	// Locks need not outlive a power cut, but the way to the store must.
	if _, err := os.Stat(d.root); err != nil {
		if err := d.makeFolder(d.root); err != nil {
			return false, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return false, err
	}
	return lock.TryLock()
}

// await calls try until it succeeds or fails. It polls because a blocking flock
// cannot be given up, and a stopped holder would then hang every tick.
func (d *Dir) await(lock *flock.Flock, try func() (bool, error)) error {
	start := time.Now()
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 2*time.Millisecond) {
		if ok, err := try(); ok || err != nil {
			return err
		}
		if time.Since(start) > d.patience {
			return fmt.Errorf("%s is still locked after %v; resume or end the stopped process that holds it (lsof shows which)", lock.Path(), d.patience)
		}
		time.Sleep(pause + rand.N(pause))
	}
}
