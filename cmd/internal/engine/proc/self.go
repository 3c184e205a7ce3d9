package proc

import "os"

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
