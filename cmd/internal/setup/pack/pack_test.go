package pack

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/spec"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files ...bundle.File) string {
	dir := t.TempDir()
	must(t, bundle.Bundle(files).Write(dir))
	return dir
}

func fetch(t *testing.T, recipes, source string) (*Review, error) {
	p, err := Named(recipes, "ops")
	must(t, err)
	return p.Fetch(t.Context(), Origin{Source: source}, spec.Empty(recipes))
}

func TestOrigins(t *testing.T) {
	for source, name := range map[string]string{
		"https://example.com/a/My_Ops.git/": "my-ops",
		"ssh://git@example.com/ops":         "ops",
		"git@example.com:ops.git":           "ops",
		"https://example.com/Café.git":      "cafe",
		"some/where:odd":                    "odd",
	} {
		if o, err := ParseOrigin(source, ""); err != nil || o.Name() != name {
			t.Errorf("%s: got %q, %v", source, o.Name(), err)
		}
	}
	for _, o := range []Origin{
		{Source: "--upload-pack=x:y"}, {Source: "ext::sh -c x"}, {Source: "ssh://-oProxyCommand=x/y"}, {Source: "git@-oX:y"},
		{Source: "ftp://example.com/x"}, {Source: "https://token@example.com/x"}, {Source: "ssh://me:secret@example.com/x"},
		{Source: "example.com:a\nb"}, {Source: "example.com:x", Ref: "--force"}, {Source: "/folder", Ref: "v1"},
	} {
		if _, err := ParseOrigin(o.Source, o.Ref); err == nil {
			t.Errorf("%q was taken", o)
		}
	}
}

func TestWhatIsInstalledIsWhatWasReviewed(t *testing.T) {
	source := folderOf(t, bundle.File{Path: "job.yaml", Data: []byte("run: reviewed")})
	r, err := fetch(t, t.TempDir(), source)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(source, "job.yaml"), []byte("run: swapped"), 0o600))
	must(t, r.Install())
	files, err := bundle.Read(r.Pack.Dir())
	if must(t, err); string(files[0].Data) != "run: reviewed" {
		t.Errorf("installed %q", files[0].Data)
	}
}

func TestPacksFolderIsNoLink(t *testing.T) {
	recipes := t.TempDir()
	must(t, os.Symlink(t.TempDir(), filepath.Join(recipes, spec.PacksFolder)))
	r, err := fetch(t, recipes, folderOf(t, bundle.File{Path: "job.yaml", Data: []byte("run: x")}))
	must(t, err)
	if err := r.Install(); err == nil || !strings.Contains(err.Error(), "is a link") {
		t.Errorf("got %v", err)
	}
}

func TestADownloadIsBounded(t *testing.T) {
	noise := make([]byte, 32<<20+1)
	_, _ = rand.Read(noise)
	dir := folderOf(t, bundle.File{Path: "noise", Data: noise})
	commit := exec.Command("sh", "-ec", "git init -q; git config core.compression 0; git add .; git -c user.name=t -c user.email=t@example.com commit -qm noise")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	commit.Dir = dir
	must(t, commit.Run())
	if _, err := fetch(t, t.TempDir(), "file://"+dir); !errors.Is(err, errTooLarge) || !strings.Contains(err.Error(), "passed 32 MiB") {
		t.Errorf("got %v", err)
	}
}
