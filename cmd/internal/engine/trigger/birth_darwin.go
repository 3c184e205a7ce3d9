package trigger

import (
	"io/fs"
	"syscall"
)

// birth returns when a file was created, in Unix nanoseconds.
func birth(_ string, info fs.FileInfo) (int64, error) {
	return info.Sys().(*syscall.Stat_t).Birthtimespec.Nano(), nil
}
