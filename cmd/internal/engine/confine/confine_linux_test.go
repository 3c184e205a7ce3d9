package confine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/internal/testenv"
)

// The test binary stands in for walle, and for calls that a shell cannot make.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == Arg {
		os.Exit(Main(os.Args[2:]))
	}
	if len(os.Args) > 2 && os.Args[1] == "call" {
		if err := call(os.Args[2], os.Args[3:]); err != nil {
			os.Exit(fail(1, err))
		}
		os.Exit(0)
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func call(name string, args []string) error {
	switch name {
	case "rename": // mv would hide a refusal by copying
		return os.Rename(args[0], args[1])
	case "truncate":
		return os.Truncate(args[0], 0)
	case "socket":
		if _, err := net.Listen("unix", args[0]); err != nil {
			return err
		}
		_, err := net.Dial("unix", args[0])
		return err
	case "pty":
		return writeToPty()
	}
	return outliveBinary(args[0])
}

func writeToPty() error {
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	n, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	_, sessionErr := unix.Setsid()
	if err := errors.Join(err, sessionErr, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0)); err != nil {
		return err
	}
	if _, err := unix.Open(fmt.Sprint("/dev/pts/", n), unix.O_RDWR, 0); err != nil {
		return err
	}
	return os.WriteFile("/dev/tty", []byte("hello"), 0)
}

func outliveBinary(path string) error {
	if err := errors.Join(os.Remove(path), os.WriteFile(path, []byte("#!/bin/sh\nexit 9\n"), 0o700)); err != nil {
		return err
	}
	argv, err := Wrap([]string{"true"}, nil)
	if err != nil {
		return err
	}
	return exec.Command(argv[0], argv[1:]...).Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needLandlock(t *testing.T) {
	t.Helper()
	if ok, why := Enforced(); !ok {
		testenv.Unable(t, why)
	}
}

func command(argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "SELF="+must(os.Executable()))
	return cmd
}

// confined runs a script that may write to a, b, single and new/root, but not to out.
func confined(t *testing.T, script string) (output string, err error) {
	t.Helper()
	needLandlock(t)
	t.Chdir(t.TempDir())
	must(exec.Command("sh", "-ec", "mkdir -p a b out/dir; for f in a/f out/f single; do echo old >$f; done").Output())
	var roots []string
	for _, root := range []string{"a", "b", "single", "new/root"} {
		roots = append(roots, must(filepath.Abs(root)))
	}
	out, err := command(must(Wrap([]string{"sh", "-ec", script}, roots))).CombinedOutput()
	if kept, _ := os.ReadFile("out/f"); string(kept) != "old\n" {
		t.Errorf("out/f holds %q", kept)
	}
	if err := os.WriteFile("out/mine", nil, 0o600); err != nil {
		t.Errorf("the caller is confined: %v", err)
	}
	return string(out), err
}

func TestOrdinaryWork(t *testing.T) {
	for name, script := range map[string]string{
		"files":       "echo x >a/f; echo y >>a/f; mkdir a/d; mkfifo a/d/p; ln -s f a/d/l; rm -r a/d a/f",
		"reading":     "cat out/f; ls out",
		"devices":     "echo x >/dev/null; echo x >/dev/zero",
		"own output":  "echo x >/dev/stdout; echo x >/dev/stderr",
		"rename":      `"$SELF" call rename a/f b/f; mkdir a/d; "$SELF" call rename a/d b/d`,
		"link":        "ln a/f b/f",
		"single file": "echo x >single; echo y >>single",
		"new root":    "echo x >new/root/f; ls -ld new/root | grep ^drwx------",
		"socket":      `"$SELF" call socket a/s`,
		"pty":         `"$SELF" call pty`,
	} {
		t.Run(name, func(t *testing.T) {
			if out, err := confined(t, script); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}

func TestWritesElsewhereAreRefused(t *testing.T) {
	scripts := map[string]string{
		"create":          "echo x >out/new",
		"overwrite":       "echo x >out/f",
		"append":          "echo x >>out/f",
		"remove":          "rm out/f",
		"mkdir":           "mkdir out/new",
		"rmdir":           "rmdir out/dir",
		"symlink":         "ln -s f out/l",
		"rename in":       `"$SELF" call rename out/f a/g`,
		"rename out":      `"$SELF" call rename a/f out/g`,
		"through symlink": "ln -s ../out/f a/l; echo x >a/l",
		"beside a file":   "echo x >single.tmp",
		"grandchild":      "sh -c 'echo x >out/f'; true",
	}
	if version, _ := abi(); version >= abiTruncate {
		scripts["truncate"] = `"$SELF" call truncate out/f`
	}
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			if out, err := confined(t, script); err == nil || !strings.Contains(strings.ToLower(out), "permission denied") {
				t.Errorf("got %v: %s", err, out)
			}
		})
	}
}

func TestKeepsPidEnvironmentArgumentsAndDescriptors(t *testing.T) {
	needLandlock(t)
	inherited := must(os.Create(filepath.Join(t.TempDir(), "inherited")))
	defer inherited.Close()
	cmd := command(must(Wrap([]string{"sh", "-c", `echo "$$ $WORD $0 $1" >&3; exit 7`, "--", "a b"}, nil)))
	cmd.Env = append(cmd.Env, "WORD=kept")
	cmd.ExtraFiles = []*os.File{inherited}
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 7 {
		t.Fatal(err)
	}
	if got, want := string(must(os.ReadFile(inherited.Name()))), fmt.Sprintln(cmd.Process.Pid, "kept -- a b"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBinaryReplacedOnDisk(t *testing.T) {
	needLandlock(t)
	binary := filepath.Join(t.TempDir(), "walle")
	if out, err := command([]string{"sh", "-ec", `cp "$SELF" "$0"; "$0" call outlive "$0"`, binary}).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestFailsClosed(t *testing.T) {
	needLandlock(t)
	t.Chdir(t.TempDir())
	must(exec.Command("sh", "-ec", `echo 'echo ran' >bare; printf '#!/bin/sh\r\n' >crlf; chmod +x bare crlf`).Output())
	for _, c := range []struct {
		args, want string
		code       int
	}{
		{"", "usage", 126},
		{"echo ran", "usage", 126},
		{"--", "usage", 126},
		{"gone -- echo ran", "could not be confined: write root gone", 126},
		{"-- ./absent", "does not exist", 127},
		{"-- ./bare", "#!/bin/sh", 126},
		{"-- ./crlf", "CRLF", 126},
	} {
		cmd := command(append([]string{self, Arg}, strings.Fields(c.args)...))
		out, _ := cmd.CombinedOutput()
		if code := cmd.ProcessState.ExitCode(); code != c.code || !strings.Contains(string(out), c.want) {
			t.Errorf("%q: exit code %d: %s", c.args, code, out)
		}
	}
}

func TestWrapRefusesBadRoots(t *testing.T) {
	for _, root := range []string{"", "relative", "--", filepath.Join(must(os.Executable()), "below")} {
		if argv, err := Wrap([]string{"true"}, []string{root}); err == nil {
			t.Errorf("root %q gave %q", root, argv)
		}
	}
}

func TestOlderKernels(t *testing.T) {
	for _, errno := range []unix.Errno{unix.ENOSYS, unix.EOPNOTSUPP, unix.EPERM} {
		if _, err := handledRights(-1, errno); err == nil {
			t.Errorf("enforced despite %v", errno)
		}
	}
	if _, err := handledRights(1, 0); err == nil {
		t.Error("enforced on a kernel that cannot rename across folders")
	}
	if rights := must(handledRights(2, 0)); rights&unix.LANDLOCK_ACCESS_FS_TRUNCATE != 0 {
		t.Error("asked for a right that version 2 does not know")
	}
}
