package trigger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

var (
	errFolder  = errors.New("it is a folder, which has no text to search; name a file in it, or use changed")
	errSpecial = errors.New("it is a FIFO, socket or device; name a regular file")
)

func lookAtFile(ctx context.Context, w watch) (Sight, error) {
	sight, err := inspect(ctx, w)
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
	case errors.Is(err, fs.ErrPermission):
		return Sight{}, fmt.Errorf("cannot watch %s: %w; let this user read it and enter the folders above it", w.Target, err)
	case err != nil:
		return Sight{}, fmt.Errorf("cannot watch %s: %w", w.Target, err)
	}
	sight.Detail.Target = w.Target
	return sight, nil
}

func inspect(ctx context.Context, w watch) (Sight, error) {
	// Even a brief open would wake whoever waits at a FIFO's other end.
	info, err := os.Stat(w.Target)
	switch {
	case err != nil:
		return Sight{}, err
	case !w.Changed && w.pattern == nil:
		return exists(w.Target, info)
	case info.IsDir() && w.pattern != nil:
		return Sight{}, errFolder
	case info.IsDir():
		return list(ctx, w)
	case !info.Mode().IsRegular():
		return Sight{}, errSpecial
	}
	return read(ctx, w)
}

// exists marks a file by inode and birth, since a new file often gets the inode
// that was just freed. The device is left out: its number can change at boot.
func exists(path string, info fs.FileInfo) (Sight, error) {
	born, err := birth(path, info)
	if err != nil {
		return Sight{}, err
	}
	mark := fmt.Sprintf("%d-%d", info.Sys().(*syscall.Stat_t).Ino, born)
	return Sight{Holds: true, Mark: mark, Detail: Detail{Size: info.Size()}}, nil
}

func read(ctx context.Context, w watch) (Sight, error) {
	f, err := disk.Open(w.Target)
	if errors.Is(err, disk.ErrNotRegular) { // it has been swapped since it was checked
		return Sight{}, errSpecial
	} else if err != nil {
		return Sight{}, err
	}
	defer f.Close()
	content := cancellable{ctx, f}
	if w.pattern != nil {
		return examine(w, content)
	}
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	if err != nil {
		return Sight{}, err
	}
	return present(w, size, hash.Sum(nil)), nil
}

// list digests a folder's own entries, not those of the folders in it.
func list(ctx context.Context, w watch) (Sight, error) {
	entries, err := os.ReadDir(w.Target)
	if err != nil {
		return Sight{}, err
	}
	hash := sha256.New()
	var size int64
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return Sight{}, err
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return Sight{}, err
		}
		fmt.Fprintf(hash, "%q %d %d\n", entry.Name(), info.Size(), info.ModTime().UnixNano())
		size += info.Size()
	}
	return present(w, size, hash.Sum(nil)), nil
}

// A cancellable reader stops part of the way through a large file.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
