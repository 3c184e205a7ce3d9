package update

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/mockfeed"
	"github.com/walle/walle/spec"
)

// A rig is version 1.0.0 in a folder of its own, with a site and a feed. The programs
// here are scripts that answer the start-up check; cmd/walle tests real ones.
// No test is parallel, since a fork would hold a fresh program open.
type rig struct {
	*testing.T
	*Updater
	feed *mockfeed.Feed
	path string
}

func newRig(t *testing.T) *rig {
	feed := mockfeed.New(t)
	u := New(ledger.Open(t.TempDir(), 0), t.TempDir(), spec.Update{Feed: feed.URL, PublicKey: feed.PublicKey}, "v1.0.0")
	r := &rig{t, u, feed, filepath.Join(t.TempDir(), "walle")}
	r.check(os.WriteFile(r.path, program("1.0.0", ""), 0o700))
	return r
}

func program(version, first string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\n%s\necho '{\"version\": %q, \"unreadable\": {\"old.yaml\": \"a typo\"}}'\n", first, version)
}

// failsInPlace is the first line of a program that passes only while it is staged.
const failsInPlace = "case $0 in */walle) echo no luck >&2; exit 1; esac"

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) wantError(err error, text string) {
	if r.Helper(); err == nil || !strings.Contains(err.Error(), text) {
		r.Fatalf("got %v, want an error with %q", err, text)
	}
}

func (r *rig) binary() Binary {
	info, err := os.Stat(r.path)
	r.check(err)
	return Binary{r.path, info}
}

func (r *rig) install() error {
	release, err := r.Check(context.Background())
	r.check(err)
	return r.Install(context.Background(), r.binary(), release)
}

// want checks the version in place, the journal, and that nothing else is left.
func (r *rig) want(version string, outcome Outcome, previous string) {
	r.Helper()
	v, err := r.start(context.Background(), r.path)
	r.check(err)
	j, err := r.Journal()
	r.check(err)
	kept, _ := r.Previous(context.Background(), r.binary())
	if v.Version != version || j.Outcome != outcome || kept != previous {
		r.Errorf("%s is in place, %q is kept, and the journal is %+v; want %s, %q and %q", v.Version, kept, j, version, previous, outcome)
	}
	if outcome != "" && slices.ContainsFunc([]string{stagedFile, outgoingFile}, func(kind string) bool { return disk.Exists(beside(r.path, kind)) }) {
		r.Error("the update left a file behind")
	}
}
