package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// LookPath returns the absolute path of the program that name means to a
// command that runs in dir with env: relative to dir if name has a slash, and
// otherwise on env's PATH. A nil env means this process's.
func LookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		path, err := program(dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("program %s does not exist", path)
		}
		return path, err
	}
	if env == nil {
		env = os.Environ()
	}
	search, ok := getenv(env, "PATH")
	if !ok {
		search = defaultPath
	}
	failure := fmt.Errorf("command %q not found on PATH (%s); install it, or give its full path", name, search)
	for _, folder := range filepath.SplitList(search) {
		path, err := program(dir, filepath.Join(folder, name))
		if err == nil {
			return path, nil
		}
		if errors.Is(err, errNotExecutable) {
			failure = err
		}
	}
	return "", failure
}

var errNotExecutable = errors.New("is not executable")

// program makes path absolute, and says what would keep it from running.
func program(dir, path string) (string, error) {
	if !filepath.IsAbs(path) {
		abs, err := filepath.Abs(filepath.Join(dir, path))
		if err != nil {
			return path, err
		}
		path = abs
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return path, err
	case info.IsDir():
		return path, fmt.Errorf("%s is a folder, not a program", path)
	case unix.Access(path, unix.X_OK) != nil:
		return path, fmt.Errorf("%s %w; run chmod +x on it", path, errNotExecutable)
	}
	return path, nil
}

// checkDir says what keeps a command from running in dir.
func checkDir(dir string) error {
	if dir == "" {
		return nil
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("working folder %s does not exist", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("working folder %s is a file, not a folder", dir)
	}
	if err := unix.Access(dir, unix.X_OK); err != nil {
		return fmt.Errorf("cannot enter working folder %s: %w", dir, err)
	}
	return nil
}

// explainStart finds the cause behind an errno, which does not say whether it
// is about the folder, the program or its interpreter.
func explainStart(path, dir string, err error) error {
	if dirErr := checkDir(dir); dirErr != nil {
		return dirErr
	}
	interpreter := interpreterOf(path)
	missing := errors.Is(err, syscall.ENOENT)
	switch {
	case errors.Is(err, syscall.EINVAL):
		return fmt.Errorf("cannot start %s: an argument or a variable holds a NUL byte", path)
	case errors.Is(err, syscall.E2BIG):
		return fmt.Errorf("cannot start %s: its arguments and environment are too long", path)
	case missing && strings.HasSuffix(interpreter, "\r"):
		return fmt.Errorf("%s has Windows (CRLF) line ends, which break its #! line; save it with LF", path)
	case missing && interpreter != "":
		return fmt.Errorf("%s needs the interpreter %s, which does not exist; install it, or fix the #! line", path, interpreter)
	case missing:
		return fmt.Errorf("%s needs a loader that does not exist; it may be built for another system", path)
	case errors.Is(err, syscall.EACCES) && interpreter != "":
		return fmt.Errorf("%s needs the interpreter %s, which is not executable", path, interpreter)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is not a program for this machine; if it is a script, start it with a line such as #!/bin/sh", path)
	}
	return fmt.Errorf("cannot start %s: %w", path, err)
}

// interpreterOf reads a #! line as the kernel does, which leaves a CR on the name.
func interpreterOf(path string) string {
	f, err := disk.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	head := make([]byte, 256)
	n, _ := f.ReadAt(head, 0)
	line, ok := strings.CutPrefix(string(head[:n]), "#!")
	if !ok {
		return ""
	}
	line = strings.TrimLeft(line, " \t")
	if end := strings.IndexAny(line, " \t\n"); end >= 0 {
		return line[:end]
	}
	return line
}
