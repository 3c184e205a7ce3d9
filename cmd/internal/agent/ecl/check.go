package ecl

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxEnvelope = 1 << 20

// A Result is what Check found out. What it did not get as far as is nil.
type Result struct {
	OK       bool     `json:"ok"`
	Problem  *string  `json:"problem"`
	Envelope *string  `json:"envelope"`
	Payload  *string  `json:"payload"`
	Expected *string  `json:"expected_sha256"`
	Actual   *string  `json:"actual_sha256"`
	Warnings []string `json:"warnings"`
}

// Check reports whether a payload is as it was when its envelope was written.
// file is either of the two. The error is nil only if the Result is OK.
func Check(file string) (Result, error) {
	r := Result{Warnings: []string{}}
	err := r.check(file)
	if r.OK = err == nil; !r.OK {
		r.Problem = new(err.Error())
	}
	return r, err
}

func (r *Result) check(file string) error {
	envelopeFile, payload, err := pair(file)
	if err != nil {
		return err
	}
	r.Envelope = &envelopeFile
	s, err := readSeal(envelopeFile)
	if err != nil {
		return err
	}
	r.Expected = &s.Artifact.SHA256
	if payload == "" {
		// The order is that of ECL's own checker.
		dir, path := filepath.Dir(envelopeFile), s.Artifact.Path
		if payload = firstFile(filepath.Join(dir, filepath.Base(path)), path, filepath.Join(dir, path)); payload == "" {
			return fmt.Errorf("the payload %q is missing; put it beside %s", path, envelopeFile)
		}
	}
	r.Payload = &payload
	return r.compare(s, payload)
}

// pair returns the envelope for a file, and the file too if it is a payload.
func pair(file string) (envelopeFile, payload string, err error) {
	if firstFile(file) == "" {
		return "", "", fmt.Errorf("there is no file %s; name an envelope or its payload", file)
	}
	if strings.HasSuffix(file, sidecar) {
		return file, "", nil
	}
	spellings := []string{file + sidecar, strings.TrimSuffix(file, filepath.Ext(file)) + sidecar}
	if found := firstFile(spellings...); found != "" {
		return found, file, nil
	}
	if filepath.Ext(file) == ".json" {
		return file, "", nil
	}
	return "", "", fmt.Errorf("%s has no envelope; looked for %s", file, strings.Join(slices.Compact(spellings), " and "))
}

// firstFile passes over pipes and devices, which may never end.
func firstFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

func readSeal(file string) (s seal, err error) {
	if info, err := os.Stat(file); err == nil && info.Size() > maxEnvelope {
		return s, fmt.Errorf("%s is not an ECL envelope: it is over 1 MiB", file)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(text, &s)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return s, fmt.Errorf("%s:%d: not valid JSON: %w; get the envelope again from its sender", file, 1+bytes.Count(text[:max(e.Offset-1, 0)], []byte("\n")), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return s, fmt.Errorf("%s is not an ECL envelope: %s cannot be a JSON %s", file, strings.TrimSpace("its value "+e.Field), e.Value)
	}
	if err := s.check(); err != nil {
		return s, fmt.Errorf("%s is not a valid ECL envelope: %w", file, err)
	}
	return s, nil
}

func (s seal) check() error {
	isDigest := func(text string) bool {
		return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
	}
	switch {
	case s.Version == "":
		return errors.New("it has no envelope_version")
	case !isDigest(s.Artifact.SHA256) || !isDigest(s.Integrity.Value):
		return errors.New("artifact.sha256 and integrity.value must each be 64 lower-case hex digits")
	case s.Integrity.Method != "sha256" && s.Integrity.Method != "hmac-sha256":
		return fmt.Errorf("integrity.method is %q, and must be sha256 or hmac-sha256", s.Integrity.Method)
	}
	return checkPath(s.Artifact.Path)
}

func (r *Result) compare(s seal, payload string) error {
	f, err := os.Open(payload)
	if err != nil {
		return err
	}
	defer f.Close()
	key := os.Getenv("ECL_HMAC_KEY")
	plain, keyed := sha256.New(), hmac.New(sha256.New, []byte(key))
	size, err := io.Copy(io.MultiWriter(plain, keyed), f)
	if err != nil {
		return err
	}
	digest := hex.EncodeToString(plain.Sum(nil))
	r.Actual = &digest
	switch signed := s.Integrity.Method == "hmac-sha256"; {
	case digest != s.Artifact.SHA256:
		return fmt.Errorf("%s has changed since its envelope was written: its sha256 is %s, not %s", payload, digest, s.Artifact.SHA256)
	case !signed && digest != s.Integrity.Value:
		return fmt.Errorf("%s or its envelope has changed: integrity.value is not its sha256, %s", payload, digest)
	case signed && key == "":
		return fmt.Errorf("the envelope of %s is signed; set ECL_HMAC_KEY to check it", payload)
	case signed && !hmac.Equal([]byte(hex.EncodeToString(keyed.Sum(nil))), []byte(s.Integrity.Value)):
		return fmt.Errorf("%s does not match its signature: it has changed, or ECL_HMAC_KEY is not the sender's", payload)
	}
	if size != s.Artifact.Size {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the payload is %d bytes, but its envelope says %d", size, s.Artifact.Size))
	}
	return nil
}
