package codexhealth

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

const maxFile = 1 << 20 // bytes of a config or a skill

// readFile refuses what could block a launch or fill its memory.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, disk.ErrNotRegular
	case info.Size() > maxFile:
		return nil, errors.New("larger than 1 MiB")
	}
	return os.ReadFile(path)
}

// replaceFile leaves the old file or the new one, and follows no link out of root.
func replaceFile(root *os.Root, name string, text []byte, mode fs.FileMode) error {
	temp := name + ".walle-" + rand.Text()
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temp) }() // gone already, if all went well
	_, err = f.Write(text)
	if err := errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}

// cause strips the paths from an error, for a note that names the file itself.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
