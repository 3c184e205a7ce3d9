package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace leaves the old file at path or the new one, whatever happens meanwhile.
func Replace(path string, text []byte, mode fs.FileMode) error {
	temp, err := Stage(path, text, func(f *os.File) error { return f.Chmod(mode) })
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		defer folder.Close()
		_ = folder.Sync() // where that is not offered, a power cut leaves the old file
	}
	return nil
}

// Stage writes and flushes text beside path, for its caller to rename or remove. The
// file is private unless permit says otherwise. Its name starts with a dot, so that
// those who read the whole folder pass it over.
func Stage(path string, text []byte, permit func(*os.File) error) (temp string, err error) {
	f, err := os.CreateTemp(filepath.Dir(path), ".walle-*")
	if err != nil {
		return "", err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, permit(f), f.Sync(), f.Close()); err != nil {
		os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}
