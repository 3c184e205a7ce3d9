package update

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/mockfeed"
)

func TestInstallAndRollBack(t *testing.T) {
	r := newRig(t)
	r.check(os.Chmod(r.path, 0o751))
	_, err := r.Previous(context.Background(), r.binary())
	r.wantError(err, "nothing to go back to")
	r.feed.Publish("1.1.0", program("1.1.0", ""))
	r.check(r.install())
	r.want("1.1.0", Installed, "1.0.0")
	if mode := r.binary().info.Mode(); mode != 0o751 {
		t.Errorf("the mode is %s", mode)
	}

	r.Version = "1.1.0"
	r.wantError(r.install(), "not newer")
	r.feed.Publish("1.2.0", program("1.2.0", failsInPlace))
	r.wantError(r.install(), "1.2.0 was rolled back to 1.1.0: it failed its start-up check: exit code 1: no luck")
	r.want("1.1.0", RolledBack, "1.0.0")

	r.check(r.Rollback(context.Background(), r.binary(), "1.0.0"))
	r.want("1.0.0", Installed, "1.1.0")
}

func TestWhatIsNotVouchedForNeverRuns(t *testing.T) {
	archive, checksums, signature := mockfeed.Names("2.0.0")
	for want, spoil := range map[string]func(r *rig){
		"does not have the digest that was signed": func(r *rig) { r.feed.Put(archive, append(r.feed.File(archive), 0)) },
		"the signature does not match":             func(r *rig) { r.feed.Put(checksums, append(r.feed.File(checksums), '\n')) },
		"signed by another key":                    func(r *rig) { r.PublicKey = mockfeed.New(r).PublicKey },
		"there is no key":                          func(r *rig) { r.PublicKey = "" },
		"404":                                      func(r *rig) { r.feed.Put(signature, nil) },
		"over 1 MiB":                               func(r *rig) { r.feed.Put(checksums, make([]byte, maxListBytes+1)) },
		"over 128 MiB":                             func(r *rig) { r.feed.Put(archive, make([]byte, maxArchiveBytes+1)) },
		"the release has no " + archive: func(r *rig) {
			r.feed.Put(mockfeed.List, bytes.ReplaceAll(r.feed.File(mockfeed.List), []byte(".tar.gz"), []byte(".zip")))
		},
		"the signed checksums do not list " + archive: func(r *rig) { // an old release under a new name
			r.feed.Publish("0.9.0", program("2.0.0", `touch "$2/ran"`))
			oldArchive, oldChecksums, oldSignature := mockfeed.Names("0.9.0")
			for name, old := range map[string]string{archive: oldArchive, checksums: oldChecksums, signature: oldSignature} {
				r.feed.Put(name, r.feed.File(old))
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.feed.Publish("2.0.0", program("2.0.0", `touch "$2/ran"`))
			spoil(r)
			r.wantError(r.install(), want)
			if r.want("1.0.0", Failed, ""); disk.Exists(filepath.Join(r.Recipes, "ran")) {
				t.Error("it ran")
			}
		})
	}
}

func TestASignedReleaseMustStillWork(t *testing.T) {
	packed := func(h tar.Header) func(*mockfeed.Feed) {
		return func(f *mockfeed.Feed) { f.PublishArchive("2.0.0", f.Archive(h, nil)) }
	}
	holding := func(program []byte) func(*mockfeed.Feed) {
		return func(f *mockfeed.Feed) { f.Publish("2.0.0", program) }
	}
	for _, c := range []struct {
		want    string
		publish func(*mockfeed.Feed)
	}{
		{"invalid header", func(f *mockfeed.Feed) { f.PublishArchive("2.0.0", []byte("this is no archive")) }},
		{"no file named walle", packed(tar.Header{Name: "../walle"})},
		{"no file named walle", packed(tar.Header{Name: "walle", Typeflag: tar.TypeSymlink, Linkname: "other"})},
		{"over 256 MiB", packed(tar.Header{Name: "padding", Size: maxUnpackedBytes})},
		{"unexpected EOF", packed(tar.Header{Name: "walle", Size: 100})},
		{"start-up check", holding([]byte("\x7fELF for another machine"))},
		{"exit code 2: panic", holding(program("2.0.0", "echo panic >&2; exit 2"))},
		{"does not answer as walle does", holding(program("2.0.0", "exit 0"))},
		{`it says that it is "0.9.0"`, holding(program("0.9.0", ""))},
		{"it cannot read good.yaml: unknown key", holding(bytes.Replace(program("2.0.0", ""), []byte(`{"old`), []byte(`{"good.yaml": "unknown key", "old`), 1))},
	} {
		r := newRig(t)
		c.publish(r.feed)
		r.wantError(r.install(), c.want)
		r.want("1.0.0", Failed, "")
	}
}

func TestACrashAfterEveryStep(t *testing.T) {
	const journalled, swapped = 6, 8
	for _, first := range []string{"", failsInPlace} {
		for done := range swapped + 2 {
			r := newRig(t)
			s := &swap{r.Updater, Journal{Binary: r.path, From: "1.0.0", To: "2.0.0"}}
			steps := s.steps(context.Background(), r.binary(), func(path string) error { return os.WriteFile(path, program("2.0.0", first), 0o700) })
			steps = append(steps, func() error { // the step of conclude, before its record
				if first == "" {
					return rename(s.file(outgoingFile), s.file(previousFile))
				}
				return rename(s.file(outgoingFile), r.path)
			})
			for _, step := range steps[:done] {
				r.check(step())
			}

			switch err := r.Settle(context.Background()); {
			case done < journalled:
				r.check(err)
				r.want("1.0.0", "", "")
			case done >= swapped && first == "":
				r.check(err)
				r.want("2.0.0", Installed, "1.0.0")
			case done == swapped:
				r.wantError(err, "rolled back")
				r.want("1.0.0", RolledBack, "")
			default:
				r.wantError(err, "2.0.0 was not installed: the update was cut off")
				r.want("1.0.0", Failed, "")
			}
			r.feed.Publish("3.0.0", program("3.0.0", ""))
			r.check(r.install())
		}
	}
}

func TestOneUpdateAtATime(t *testing.T) {
	r := newRig(t)
	r.feed.Publish("2.0.0", program("2.0.0", ""))
	found, other := r.binary(), New(ledger.Open(t.TempDir(), 0), r.Recipes, r.Update, "1.0.0")
	for _, holder := range []*Updater{r.Updater, other} {
		unlock, err := holder.lock(r.path)
		r.check(err)
		if err := r.install(); !errors.Is(err, ErrBusy) || !holder.Busy() {
			t.Errorf("got %v", err)
		}
		unlock()
	}
	r.check(r.install())
	r.wantError(other.Install(context.Background(), found, Release{Version: "1.5.0"}), "replaced meanwhile")
	r.want("2.0.0", Installed, "1.0.0")
}

func TestPackageManagersKeepTheirCopies(t *testing.T) {
	r := newRig(t)
	dir := filepath.Dir(r.path)
	for name, text := range map[string]string{
		"env/conda-meta/walle-1.0.0-h1_0.json": "{}",
		"tools/dpkg-query":                     "#!/bin/sh\ntest \"$*\" = '--search /usr/bin/walle'",
		"tools/rpm":                            "#!/bin/sh\ntest \"$*\" = '--query --file /opt/walle'",
	} {
		r.check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		r.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	t.Setenv("PATH", filepath.Join(dir, "tools"))
	for path, owner := range map[string]string{
		"/nix/store/abc-walle-1.0.0/bin/walle": "Nix", "/snap/walle/7/bin/walle": "snap", "/opt/homebrew/Cellar/walle/1.0.0/bin/walle": "Homebrew",
		dir + "/env/bin/walle": "conda", "/usr/bin/walle": "dpkg", "/opt/walle": "rpm",
	} {
		r.wantError(Binary{Path: path}.Replaceable(context.Background()), "belongs to "+owner)
	}
	r.check(r.binary().Replaceable(context.Background()))
}
