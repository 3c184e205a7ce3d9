// Package signature makes and checks detached minisign signatures. It says who signed some
// bytes, and must not decide whether that signer, or those bytes, are wanted.
package signature

import (
	"errors"
	"fmt"
	"strings"

	"aead.dev/minisign"
)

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
	var s minisign.Signature
	switch err := s.UnmarshalText(signature); {
	case err != nil:
		return errors.New("the signature is not in minisign's format")
	case s.KeyID != k.public.ID():
		return fmt.Errorf("signed by another key: %s, not %s", id(s.KeyID), k.ID())
	case !minisign.Verify(k.public, message, signature):
		return errors.New("the signature does not match the contents")
	}
	return nil
}

func id(n uint64) string { return fmt.Sprintf("%016X", n) }
