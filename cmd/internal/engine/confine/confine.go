// Package confine limits where one child process may write, with Landlock. It
// must never restrict its caller, and never run a command that it failed to
// restrict.
//
// Creating, writing, truncating, removing and renaming are restricted. Reading,
// executing and the network are not, and Landlock has no say over a file's mode,
// owner or times. Set-uid programs such as sudo gain no privileges.
package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/walle/walle/cmd/internal/engine/proc"
)

// Arg is the first argument that makes this executable call Main.
const Arg = "confine"

const (
	// self still leads to the running program after an update has replaced it.
	self = "/proc/self/exe"
	// endOfRoots cannot be taken for a root, since those are absolute.
	endOfRoots = "--"
)

// Main's exit codes are those of a shell.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// Wrap returns the argv that runs argv with leave to write only under roots, or
// argv itself if that is not Enforced. A missing root is created, as a folder,
// and one that is a symlink stands for its target. This process must start the
// result itself, not through a shell.
func Wrap(argv, roots []string) ([]string, error) {
	if len(argv) == 0 {
		return nil, errors.New("there is no command to run")
	}
	// Roots are made either way, so that a job finds the same folders on every system.
	wrapped := []string{self, Arg}
	for _, root := range roots {
		if err := provide(root); err != nil {
			return nil, err
		}
		wrapped = append(wrapped, root)
	}
	if ok, _ := Enforced(); !ok {
		return argv, nil
	}
	if _, err := os.Stat(self); err != nil {
		return nil, fmt.Errorf("cannot confine the command: %w; mount /proc", err)
	}
	return slices.Concat(wrapped, []string{endOfRoots}, argv), nil
}

func provide(root string) error {
	if !filepath.IsAbs(root) {
		return fmt.Errorf("write root %q is not an absolute path", root)
	}
	_, err := os.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(root, 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot use write root %s: %w; create it, or correct permissions.write_roots", root, err)
	}
	return nil
}

// Main takes the arguments after Arg, restricts this process and replaces it with
// the command. It returns only if nothing ran: 127 if there is no such program
// that can be executed, and otherwise 126.
func Main(args []string) int {
	end := slices.Index(args, endOfRoots)
	if end < 0 || end == len(args)-1 {
		return fail(exitCannotRun, fmt.Errorf("usage: walle %s [ROOT...] -- COMMAND [ARG...]", Arg))
	}
	roots, argv := args[:end], args[end+1:]
	path, err := proc.LookPath(argv[0], "", nil)
	if err != nil {
		return fail(exitNotFound, err)
	}
	if err := restrict(roots); err != nil {
		return fail(exitCannotRun, fmt.Errorf("did not run %s, because it could not be confined: %w", argv[0], err))
	}
	return fail(exitCannotRun, explainExec(path, syscall.Exec(path, argv, os.Environ())))
}

// explainExec is about a program that is known to exist.
func explainExec(path string, err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT):
		return fmt.Errorf("%s needs an interpreter that does not exist; check its #! line, and that it has no Windows (CRLF) line ends", path)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is not a program for this machine; if it is a script, start it with a line such as #!/bin/sh", path)
	}
	return fmt.Errorf("cannot start %s: %w", path, err)
}

func fail(code int, err error) int {
	fmt.Fprintln(os.Stderr, "walle:", err)
	return code
}
