package action

import (
	"errors"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/spec"
)

// RemovePack deletes a pack. Its acceptances go first, so that adding it again starts nothing.
func RemovePack(s *site.Site, p pack.Pack) (err error) {
	for _, j := range p.Jobs(s.Set) {
		err = errors.Join(err, s.Revoke(j.Name))
	}
	if err != nil {
		return err
	}
	return p.Remove()
}

// checkPack refuses a job whose pack is not the one that was reviewed and signed.
func checkPack(j *spec.Job) error {
	if j.Pack == "" {
		return nil
	}
	files, err := pack.Pack(j.Pack).Read()
	if err == nil {
		_, err = pack.Signer(files)
	}
	return err
}
