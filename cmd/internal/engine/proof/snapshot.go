package proof

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A version is one file with one content, whatever its name.
type version struct {
	device, inode uint64
	born          int64 // tells apart files that got the same inode; 0 if unknown
	size          int64
	modified      unix.Timespec
}

// attributes change a file's ctime without writing to it.
type attributes struct {
	mode, owner, group uint32
	links              uint64
}

type stamp struct {
	version
	attributes
	changed unix.Timespec
}

func stampOf(path string) (stamp, error) {
	var st unix.Stat_t
	if err := unix.Stat(path, &st); err != nil {
		return stamp{}, err
	}
	//nolint:unconvert // the widths differ by system
	return stamp{
		version{uint64(st.Dev), st.Ino, birth(path, &st), st.Size, st.Mtim},
		attributes{uint32(st.Mode), st.Uid, st.Gid, uint64(st.Nlink)},
		st.Ctim,
	}, nil
}

func (s stamp) regular() bool { return s.mode&unix.S_IFMT == unix.S_IFREG }

// A snapshot is the files that were there before a phase.
type snapshot map[version]noted

type noted struct {
	stamp
	paths []string
}

func (before snapshot) note(path string) {
	if s, err := stampOf(path); err == nil && s.regular() {
		before[s.version] = noted{s, append(before[s.version].paths, path)}
	}
}

// written reports whether the file at path was written since the snapshot. After
// `cp -p` only the ctime says so, but a rename, link or chmod of an old file
// moves that too.
func (before snapshot) written(path string, now stamp) bool {
	old, ok := before[now.version]
	return !ok || now.changed != old.changed && now.attributes == old.attributes && slices.Contains(old.paths, path)
}

// blindFor returns how long a write could still get the timestamp that a file
// already has. Kernels stamp files with a clock that ticks up to 10 ms apart, and
// some file systems keep only every second, or every other one.
func (before snapshot) blindFor(now time.Time) time.Duration {
	var blind time.Duration
	for _, file := range before {
		tick := 20 * time.Millisecond
		if file.changed.Nsec == 0 {
			tick += 2 * time.Second
		}
		if age := now.Sub(time.Unix(file.changed.Unix())); age.Abs() < tick {
			blind = max(blind, tick-age)
		}
	}
	return blind
}
