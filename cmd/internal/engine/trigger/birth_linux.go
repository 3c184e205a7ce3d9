package trigger

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// birth returns when a file was created, in Unix nanoseconds, or 0 if the system does not say.
func birth(path string, _ fs.FileInfo) (int64, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat)
	switch {
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.EPERM): // an old kernel, or a container's filter
		return 0, nil
	case err != nil, stat.Mask&unix.STATX_BTIME == 0:
		return 0, err
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).UnixNano(), nil
}
