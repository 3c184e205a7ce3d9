// Package update replaces walle's binary with a signed release, or with the one
// that it replaced. It must run nothing that the publisher's key has not vouched
// for, install nothing unasked, and leave a working walle wherever it is cut off.
package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/setup/signature"
	"github.com/walle/walle/spec"
)

// These are set by a release build.
var builtFeed, builtKey string

// An Updater keeps one site's records of updates.
type Updater struct {
	spec.Update
	Ledger  *ledger.Ledger
	Recipes string // what a new binary must be able to read, besides the ledger
	Version string // of this walle
}

// New returns the updater of a site. Its settings win over what was built in.
func New(l *ledger.Ledger, recipes string, settings spec.Update, version string) *Updater {
	settings.Feed, settings.PublicKey = cmp.Or(settings.Feed, builtFeed), cmp.Or(settings.PublicKey, builtKey)
	return &Updater{settings, l, recipes, Bare(version)}
}

// Bare returns a version without the v that a tag has.
func Bare(version string) string { return strings.TrimPrefix(version, "v") }

// Valid reports whether a bare version is a semantic one, with all three numbers.
func Valid(version string) bool {
	return version != "" && semver.Canonical("v"+version)+semver.Build("v"+version) == "v"+version
}

// Newer reports whether a version is known to come after this walle's.
func (u *Updater) Newer(version string) bool { return Valid(u.Version) && after(version, u.Version) }

// after puts a version that is not valid before all that are.
func after(a, b string) bool { return semver.Compare("v"+a, "v"+b) > 0 }

// Key returns the key that a release must be signed with.
func (u *Updater) Key() (signature.Key, error) {
	if u.PublicKey == "" {
		return signature.Key{}, errors.New("there is no key to check a release with\n  hint: set update.public_key in Settings")
	}
	return signature.ParseKey(u.PublicKey)
}

// Install puts a release in the place of b.
func (u *Updater) Install(ctx context.Context, b Binary, r Release) error {
	if !u.Newer(r.Version) {
		return fmt.Errorf("%s is not newer than %s", r.Version, u.Version)
	}
	return u.replace(ctx, b, r.Version, func(staged string) error { return u.download(ctx, r, staged) })
}

// Previous returns the version of the binary that b replaced.
func (u *Updater) Previous(ctx context.Context, b Binary) (string, error) {
	path := beside(b.Path, previousFile)
	if !disk.Exists(path) {
		return "", fmt.Errorf("there is nothing to go back to: no update has replaced %s", b.Path)
	}
	v, err := u.start(ctx, path)
	if err != nil {
		return "", fmt.Errorf("%s does not start: %w", path, err)
	}
	return v.Version, nil
}

// Rollback has b trade places with the binary that it replaced, which has that version.
func (u *Updater) Rollback(ctx context.Context, b Binary, version string) error {
	return u.replace(ctx, b, version, func(staged string) error { return duplicate(beside(b.Path, previousFile), staged) })
}
