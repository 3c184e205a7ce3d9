package pack

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/cmd/internal/setup/signature"
)

// A signed pack has these at its top, laid out so that minisign itself can sign and check them.
const (
	keyFile       = "pack.pub"
	sumFile       = "pack.sum" // the manifest of every file but itself and its signature
	signatureFile = "pack.sum.minisig"
)

// signer returns the key that signed the files, or nil if they carry no signature.
// One that they carry and that does not hold is an error, never the same as none.
func signer(files bundle.Bundle) (*signature.Key, error) {
	signed, found := files.Find(signatureFile)
	if !found {
		return nil, nil
	}
	key, err := verify(files, signed.Data)
	if err != nil {
		return nil, fmt.Errorf("the pack's signature is bad: %w\n  hint: do not use it; if it is yours, run `walle pack sign` again", err)
	}
	return &key, nil
}

func verify(files bundle.Bundle, signed []byte) (signature.Key, error) {
	public, _ := files.Find(keyFile)
	key, err := signature.ParseKey(string(public.Data))
	if err != nil {
		return key, errors.New(keyFile + " is missing, or is not a minisign public key")
	}
	sum, _ := files.Find(sumFile)
	if !bytes.Equal(sum.Data, files.Without(sumFile, signatureFile).Manifest()) {
		return key, errors.New("its files are not those that " + sumFile + " lists")
	}
	return key, key.Verify(sum.Data, signed)
}

// Sign signs a publisher's folder, and returns the digest that its users will see.
func Sign(dir string, secret signature.Secret) (digest string, err error) {
	files, err := bundle.ReadSource(dir)
	if err != nil {
		return "", err
	}
	files = files.Without(sumFile, signatureFile).With(bundle.File{Path: keyFile, Data: secret.Public().File()})
	sum := files.Manifest()
	files = files.With(bundle.File{Path: sumFile, Data: sum}).With(bundle.File{Path: signatureFile, Data: secret.Sign(sum)})
	if err := rewrite(dir, files, keyFile, sumFile, signatureFile); err != nil {
		return "", err
	}
	files, err = bundle.ReadSource(dir) // the three may have taken it past a limit
	return files.Digest(), err
}

// SumPath returns where a folder's manifest is written.
func SumPath(dir string) string { return filepath.Join(dir, sumFile) }

// Sum writes a folder's manifest for another program to sign.
func Sum(dir string) error {
	files, err := bundle.ReadSource(dir)
	if err != nil {
		return err
	}
	if _, found := files.Find(keyFile); !found {
		return fmt.Errorf("%s has no %s\n  hint: copy your public key there first", dir, keyFile)
	}
	sum := bundle.File{Path: sumFile, Data: files.Without(sumFile, signatureFile).Manifest()}
	return rewrite(dir, bundle.Bundle{sum}, sumFile)
}

func rewrite(dir string, files bundle.Bundle, names ...string) error {
	for _, name := range names {
		f, _ := files.Find(name)
		if err := errors.Join(unlessMissing(os.Remove(filepath.Join(dir, name))), bundle.Bundle{f}.Write(dir)); err != nil {
			return err
		}
	}
	return nil
}
