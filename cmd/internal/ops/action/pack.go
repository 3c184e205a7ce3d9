package action

import (
	"errors"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/spec"
)

// InstallPack writes a pack that was reviewed. A new one starts with nothing
// accepted, even if one of its name was deleted by hand.
func InstallPack(s *site.Site, r *pack.Review) error {
	if !r.Pack.Exists() {
		if err := revokePack(s, r.Pack); err != nil {
			return err
		}
	}
	return r.Install()
}

// RemovePack deletes a pack. Its acceptances go first, so that bringing it back starts nothing.
func RemovePack(s *site.Site, p pack.Pack) error {
	if err := revokePack(s, p); err != nil {
		return err
	}
	return p.Remove()
}

// revokePack goes by the acceptances, since an earlier version may have had other jobs.
func revokePack(s *site.Site, p pack.Pack) error {
	names, err := s.Accepted()
	for _, name := range names {
		if !strings.HasPrefix(name, p.Name()+"_") {
			continue
		}
		if a, unreadable := s.Acceptance(name); unreadable != nil || a.OfPack() { // the user's own job may have such a name
			err = errors.Join(err, s.Revoke(name))
		}
	}
	return err
}

// checkPack refuses a job whose pack is not the one that was reviewed and signed.
func checkPack(j *spec.Job) (err error) {
	if j.Pack != "" {
		_, err = pack.Pack(j.Pack).Verify()
	}
	return err
}
