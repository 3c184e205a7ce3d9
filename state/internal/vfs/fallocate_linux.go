package vfs

import (
	"os"

	"golang.org/x/sys/unix"
)

func fallocate(f *os.File, size int64) error { return unix.Fallocate(int(f.Fd()), 0, 0, size) }
