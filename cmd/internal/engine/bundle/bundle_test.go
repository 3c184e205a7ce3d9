package bundle

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func written(t *testing.T, b Bundle) string {
	t.Helper()
	dir := t.TempDir()
	if err := b.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Signatures and pins are made of this text.
func TestManifestIsStable(t *testing.T) {
	b, err := Read(written(t, Bundle{{"a/b", true, nil}, {"a.txt", false, []byte("abc")}}))
	const want = "walle pack 1\n" +
		"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad 644 a.txt\n" +
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855 755 a/b\n"
	if err != nil || string(b.Manifest()) != want {
		t.Errorf("got %v and\n%s", err, b.Manifest())
	}
}

func TestOnlyASourceHasClutter(t *testing.T) {
	dir := written(t, Bundle{{Path: "job.yaml"}, {Path: "lib/.gitattributes"}, {Path: ".env"}})
	if b, err := Read(dir); err != nil || len(b) != 3 {
		t.Errorf("installed: %v, %v", b, err)
	}
	if err := (Bundle{{Path: ".git/config"}}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if b, err := ReadSource(dir); err != nil || len(b) != 2 {
		t.Errorf("source: %v, %v", b, err)
	}
	if _, err := Read(dir); err == nil {
		t.Error("an installed pack may hold a repository")
	}
}

func TestRefusals(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		"a symbolic link":  func(dir string) error { return os.Symlink("job.yaml", dir+"/link") },
		"a hard link":      func(dir string) error { return os.Link(dir+"/job.yaml", dir+"/link") },
		"not a plain file": func(dir string) error { return syscall.Mkfifo(dir+"/pipe", 0o600) },
		"have submodules":  func(dir string) error { return Bundle{{Path: "lib/.git"}}.Write(dir) },
		"unprintable":      func(dir string) error { return Bundle{{Path: "a\nb"}}.Write(dir) },
		"deeper than 8":    func(dir string) error { return os.MkdirAll(filepath.Join(dir, strings.Repeat("d/", 9)), 0o700) },
		"longer than 200":  func(dir string) error { return Bundle{{Path: strings.Repeat("n", 201)}}.Write(dir) },
		"passes 8 MiB at":  func(dir string) error { return os.Truncate(dir+"/job.yaml", 8<<20+1) },
	} {
		dir := written(t, Bundle{{Path: "job.yaml"}})
		if err := spoil(dir); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadSource(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAdmit(t *testing.T) {
	var full Bundle
	for i := range 200 {
		if err := full.Admit(fmt.Sprint("f", i), 0); err != nil {
			t.Fatal(err)
		}
		full = append(full, File{Path: fmt.Sprint("f", i)})
	}
	if full.Admit("more", 0) == nil {
		t.Error("there is no limit on files")
	}
	one := Bundle{{Path: "a", Data: []byte("x")}}
	for _, path := range []string{"A", "../a", "/a", "b/../../a", ".GIT/config", "."} {
		if one.Admit(path, 0) == nil {
			t.Errorf("%q was admitted", path)
		}
	}
	if one.Admit("b", 8<<20-1) != nil || one.Admit("b", 8<<20) == nil {
		t.Error("the limit on bytes is not on their sum")
	}
}
