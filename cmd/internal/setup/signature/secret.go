package signature

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"aead.dev/minisign"
)

// A Secret is a signer's secret key.
type Secret struct{ private minisign.PrivateKey }

// NewSecret makes a key, and returns it with the text of its file, which is
// encrypted unless the password is empty.
func NewSecret(password string) (s Secret, file []byte, err error) {
	if _, s.private, err = minisign.GenerateKey(nil); err != nil {
		return Secret{}, nil, err
	}
	if password == "" {
		file, err = s.private.MarshalText()
	} else {
		file, err = minisign.EncryptKey(password, s.private)
	}
	return s, append(bytes.TrimSpace(file), '\n'), err
}

// ParseSecret reads a secret key's file. It asks for a password only if that is encrypted.
func ParseSecret(file []byte, password func() (string, error)) (s Secret, err error) {
	if !minisign.IsEncrypted(file) {
		if s.private.UnmarshalText(file) != nil {
			return Secret{}, errors.New("not a minisign secret key")
		}
		return s, nil
	}
	word, err := password()
	if err != nil {
		return Secret{}, err
	}
	if s.private, err = minisign.DecryptKey(word, file); err != nil {
		return Secret{}, errors.New("the password is wrong, or the key is damaged")
	}
	return s, nil
}

// Public returns the key that checks the Secret's signatures.
func (s Secret) Public() Key { return Key{s.private.Public().(minisign.PublicKey)} }

// Sign returns the text of a .minisig file, in the prehashed form that minisign itself writes.
func (s Secret) Sign(message []byte) []byte {
	hashed := minisign.NewReader(bytes.NewReader(message))
	_, _ = io.Copy(io.Discard, hashed) // memory cannot fail to be read
	return hashed.Sign(s.private)
}

// File returns the text of the key's .pub file.
func (k Key) File() []byte {
	return fmt.Appendf(nil, "untrusted comment: minisign public key %s\n%s\n", k.ID(), k)
}
