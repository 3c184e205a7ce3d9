package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOnlyPlainFilesAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("plain", []byte("text"), 0o600), os.Symlink("plain", "link"), syscall.Mkfifo("fifo", 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]error{"plain": nil, "link": nil, "fifo": ErrNotRegular, ".": ErrNotRegular, "absent": os.ErrNotExist} {
		f, err := Open(name)
		if f.Close(); !errors.Is(err, want) {
			t.Errorf("Open(%s): %v, want %v", name, err, want)
		}
	}
	for name, want := range map[string]string{"plain": "tex", "link": "", "fifo": "", ".": ""} {
		if got, err := ReadUntrusted(name, 3); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("ReadUntrusted(%s) = %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestReplaceLeavesNothingBeside(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(Replace("file", []byte("old"), 0o600), Replace("file", []byte("new"), 0o640), os.Mkdir("folder", 0o700)); err != nil {
		t.Fatal(err)
	}
	if Replace("folder", nil, 0o600) == nil {
		t.Error("a folder was replaced")
	}
	if _, err := Stage("file", nil, func(*os.File) error { return os.ErrPermission }); !errors.Is(err, os.ErrPermission) {
		t.Errorf("Stage: %v", err)
	}
	text, _ := os.ReadFile("file")
	left, _ := filepath.Glob("*")
	if info, err := os.Stat("file"); err != nil || info.Mode() != 0o640 || string(text) != "new" || len(left) != 2 {
		t.Errorf("%v, %v holds %q, among %v", info, err, text, left)
	}
}
