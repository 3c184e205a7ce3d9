package signature

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"testing"

	"aead.dev/minisign"
)

func pair(t *testing.T) (Key, minisign.PrivateKey) {
	t.Helper()
	public, private, err := minisign.GenerateKey(rand.Reader)
	file, _ := public.MarshalText()
	key, parseErr := ParseKey(strings.ReplaceAll(string(file)+"\n", "\n", "\r\n"))
	if err := errors.Join(err, parseErr); err != nil || key.String() != public.String() {
		t.Fatalf("read %s as %s: %v", public, key, err)
	}
	return key, private
}

func TestVerify(t *testing.T) {
	key, private := pair(t)
	_, stranger := pair(t)
	message := []byte("the message")
	hashing := minisign.NewReader(bytes.NewReader(message))
	if _, err := io.Copy(io.Discard, hashing); err != nil {
		t.Fatal(err)
	}
	plain := minisign.SignWithComments(private, message, "honest", "")
	for name, c := range map[string]struct {
		signature []byte
		want      string
	}{
		"plain":           {plain, ""},
		"prehashed":       {hashing.Sign(private), ""},
		"other message":   {minisign.Sign(private, []byte("another")), "does not match"},
		"changed comment": {bytes.Replace(plain, []byte("honest"), []byte("forged"), 1), "does not match"},
		"other key":       {minisign.Sign(stranger, message), "signed by another key"},
		"cut":             {plain[:len(plain)/2], "format"},
		"empty":           {nil, "format"},
	} {
		err := key.Verify(message, c.signature)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestParseKeyRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "walle.pub", "RWQA", "untrusted comment: alone\n"} {
		if _, err := ParseKey(text); err == nil {
			t.Errorf("%q was taken for a key", text)
		}
	}
}
