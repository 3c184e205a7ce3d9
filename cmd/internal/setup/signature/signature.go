// Package signature makes and checks detached minisign signatures. It says who signed some
// bytes, and must not decide whether that signer, or those bytes, are wanted.
package signature

import (
	"errors"
	"fmt"
	"strings"

	"aead.dev/minisign"
)

// ErrOtherKey means that a signature names another key than the one it was held to.
var ErrOtherKey = errors.New("signed by another key")

// A Key is a signer's public key.
type Key struct{ public minisign.PublicKey }

// ParseKey reads the text of a .pub file, or only its line that starts with RW.
func ParseKey(text string) (Key, error) {
	var k Key
	if err := k.public.UnmarshalText([]byte(strings.TrimSpace(text))); err != nil {
		return Key{}, errors.New("not a minisign public key\n  hint: give the line of the .pub file that starts with RW")
	}
	return k, nil
}

// String returns the key as one line, which ParseKey reads.
func (k Key) String() string { return k.public.String() }

// ID returns the short name that a key's signatures carry. Anyone can make a key
// with a given id, so it is for people to read and proves nothing.
func (k Key) ID() string { return id(k.public.ID()) }

// Verify returns nil if signature, the text of a .minisig file, is k's over message.
func (k Key) Verify(message, signature []byte) error {
	switch signer, err := Signer(signature); {
	case err != nil:
		return err
	case signer != k.ID():
		return fmt.Errorf("%w: %s, not %s", ErrOtherKey, signer, k.ID())
	case !minisign.Verify(k.public, message, signature):
		return errors.New("the signature does not match the contents")
	}
	return nil
}

// Signer returns the id of the key that a signature claims to be from, unchecked.
func Signer(signature []byte) (string, error) {
	var s minisign.Signature
	if err := s.UnmarshalText(signature); err != nil {
		return "", errors.New("the signature is not in minisign's format")
	}
	return id(s.KeyID), nil
}

func id(n uint64) string { return fmt.Sprintf("%016X", n) }
