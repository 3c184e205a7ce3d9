package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made directly: go-landlock restricts every thread by
// way of cgo, and only the thread that calls exec matters here.

// The versions of Landlock's interface that brought what is needed.
const (
	abiRefer    = 2 // Linux 5.19; before it, every rename across folders is refused
	abiTruncate = 3 // Linux 6.2; before it, truncate(2) cannot be refused
)

const (
	fileRights = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK

	// These are granted nowhere: a new node for a disk would reach every file on it.
	nodeRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// devices store nothing, and ordinary programs write to them. Pipes need no
// rule, even when opened as /dev/stdout.
var devices = [...]string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts",
}

// Enforced reports whether Wrap confines anything here, and if not, why.
func Enforced() (ok bool, why string) {
	if _, err := handledRights(abi()); err != nil {
		return false, err.Error()
	}
	return true, ""
}

func abi() (int, unix.Errno) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(version), errno
}

// handledRights returns what a kernel that gave this answer is to refuse by default.
func handledRights(version int, errno unix.Errno) (uint64, error) {
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, errors.New("this kernel has Landlock turned off; add landlock to its lsm= boot parameter")
	case errno != 0:
		return 0, errors.New("this kernel or container does not offer Landlock; it needs Linux 5.19 or later")
	case version < abiRefer:
		return 0, errors.New("this kernel's Landlock would refuse renames across folders; it needs Linux 5.19 or later")
	case version < abiTruncate:
		return (folderRights | nodeRights) &^ unix.LANDLOCK_ACCESS_FS_TRUNCATE, nil
	}
	return folderRights | nodeRights, nil
}

// restrict confines the calling thread, and ties the goroutine to it for good.
func restrict(roots []string) error {
	rules, err := newRuleset()
	if err != nil {
		return err
	}
	defer unix.Close(int(rules.fd))
	for _, device := range devices {
		_ = rules.allow(device, fileRights) // a container may lack some, and less is safe
	}
	for _, root := range roots {
		if err := rules.allow(root, folderRights); err != nil {
			return fmt.Errorf("write root %s: %w", root, err)
		}
	}
	return rules.enforce()
}

type ruleset struct {
	fd      uintptr
	handled uint64
}

func newRuleset() (ruleset, error) {
	handled, err := handledRights(abi())
	if err != nil {
		return ruleset{}, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	return ruleset{fd, handled}, failure("landlock_create_ruleset", errno)
}

func (r ruleset) allow(path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno == unix.EBADFD { // a pipe or the like, which Landlock never restricts
		return nil
	}
	return failure("landlock_add_rule", errno)
}

func (r ruleset) enforce() error {
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0)
	return failure("landlock_restrict_self", errno)
}

func failure(call string, errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return os.NewSyscallError(call, errno)
}
