// Package trigger looks once at the file or page that a job watches. It must
// keep no state and start nothing: what counts as an event is for its caller
// to decide, from one Sight and the last.
package trigger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/walle/walle/spec"
)

const maxMatch = 1 << 10

// A Sight is what one look found.
type Sight struct {
	// Holds says that the predicate is true now; for `changed`, that the target exists.
	Holds bool
	// Mark tells apart two sights that both hold. It is a digest of the content
	// for `changed`, the file's identity for a file's `exists`, and otherwise empty.
	Mark   string
	Detail Detail
}

// A Detail is what the job is told about the target.
type Detail struct {
	Target string `json:"target"` // a path, or a URL without its credentials and query
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"` // empty if the content was not read
	Match  string `json:"match,omitempty"`  // the first text that matched, cut to 1 KiB
}

// Look reports on a trigger's file or page. One that is missing does not hold.
func Look(ctx context.Context, t spec.Trigger) (Sight, error) {
	target := cmp.Or(t.File, t.Page)
	if target == nil {
		return Sight{}, errors.New("the trigger has no file or page to look at")
	}
	w, err := compile(*target)
	switch {
	case err != nil:
		return Sight{}, err
	case t.File != nil:
		return lookAtFile(ctx, w)
	}
	return lookAtPage(ctx, w, pageTimeout)
}

// A watch is a spec.Watch that is ready to search.
type watch struct {
	spec.Watch
	pattern *regexp.Regexp // nil if there is no text to find
}

func compile(w spec.Watch) (watch, error) {
	expr := cmp.Or(w.Regex, regexp.QuoteMeta(w.Contains))
	if expr == "" {
		return watch{Watch: w}, nil
	}
	// As for grep, ^ and $ are the ends of a line.
	pattern, err := regexp.Compile("(?m)" + expr)
	if err != nil {
		return watch{}, fmt.Errorf("%w; correct the trigger's regex", err)
	}
	return watch{w, pattern}, nil
}

// A sizeError is the limit that some content passed.
type sizeError int64

func (e sizeError) Error() string {
	return fmt.Sprintf("it is larger than %d bytes; raise max_bytes, or watch something smaller", int64(e))
}

// examine applies the predicate to content of at most w.MaxBytes.
func examine(w watch, r io.Reader) (Sight, error) {
	content, err := io.ReadAll(io.LimitReader(r, max(w.MaxBytes, w.MaxBytes+1))) // the sum may overflow
	if err != nil {
		return Sight{}, err
	}
	size := int64(len(content))
	if size > w.MaxBytes {
		return Sight{}, sizeError(w.MaxBytes)
	}
	sum := sha256.Sum256(content)
	sight := present(w, size, sum[:])
	if w.pattern != nil {
		match := w.pattern.Find(content)
		sight.Holds = match != nil
		// Cutting may split a character, and the content may not be text at all.
		sight.Detail.Match = strings.ToValidUTF8(string(match[:min(len(match), maxMatch)]), "")
	}
	return sight, nil
}

func present(w watch, size int64, sum []byte) Sight {
	sight := Sight{Holds: true, Detail: Detail{Size: size, SHA256: hex.EncodeToString(sum)}}
	if w.Changed {
		sight.Mark = sight.Detail.SHA256
	}
	return sight
}
