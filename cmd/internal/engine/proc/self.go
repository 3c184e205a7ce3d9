package proc

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

// Executable returns a path that starts this same program, even if an update has
// replaced or removed its file. It prefers the real path, which names the process.
func Executable() (string, error) {
	const running = "/proc/self/exe"
	path, err := os.Executable()
	self, selfErr := os.Stat(running)
	if selfErr != nil {
		return path, err
	}
	if onDisk, err := os.Stat(path); err != nil || !os.SameFile(self, onDisk) {
		return running, nil //nolint:nilerr // the file is gone, and this is the way round it
	}
	return path, nil
}

// CalledAs returns where this program is. It prefers the name that it was called by,
// since a package manager's link outlives the version that it points to.
func CalledAs() (string, error) {
	running, err := Executable()
	if err != nil {
		return "", err
	}
	if called, _ := exec.LookPath(os.Args[0]); disk.Same(called, running) { // one that is not found is not the same file
		return filepath.Abs(called)
	}
	return os.Executable()
}
