package proof

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

var errStale = errors.New("was left by an earlier run: this one did not write it")

// verifyFile returns the files that pass. One is enough, since a glob also
// matches what earlier runs wrote.
func (c *Check) verifyFile(ctx context.Context, p spec.Proof) (passed []run.Artifact, detail string) {
	paths, err := matches(c.dir, p.File)
	if err != nil {
		return nil, err.Error()
	}
	var failure error
	for _, path := range paths {
		artifact, err := c.examine(ctx, path, p)
		if err == nil {
			passed = append(passed, artifact)
		} else if failure == nil || errors.Is(failure, errStale) { // a new file's fault says more
			failure = fmt.Errorf("%s %w", path, err)
		}
	}
	switch {
	case len(passed) == 1:
		return passed, fmt.Sprintf("%s was written, %d bytes", passed[0].Path, passed[0].Size)
	case len(passed) > 1:
		return passed, fmt.Sprintf("%d files were written", len(passed))
	case len(paths) > 1 && errors.Is(failure, errStale):
		return nil, fmt.Sprintf("all %d matching files were left by earlier runs: this one wrote none", len(paths))
	}
	return nil, failure.Error()
}

// matches returns at least one path, or an error. The name of a file that exists
// is taken as it stands, and dir always is.
func matches(dir, pattern string) ([]string, error) {
	if filepath.IsAbs(pattern) {
		dir = ""
	}
	literal := filepath.Join(dir, pattern)
	if disk.Exists(literal) || !strings.ContainsAny(pattern, `*?[`) {
		return []string{literal}, nil
	}
	paths, err := filepath.Glob(filepath.Join(disk.QuoteGlob(dir), pattern))
	if err != nil {
		return nil, fmt.Errorf("%s does not exist, and is not a valid glob", literal)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", literal)
	}
	return paths, nil
}

// examine returns errors that read on from the file's name.
func (c *Check) examine(ctx context.Context, path string, p spec.Proof) (run.Artifact, error) {
	s, err := stampOf(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return run.Artifact{}, errors.New("does not exist")
	case err != nil:
		return run.Artifact{}, fmt.Errorf("cannot be read: %w", err)
	case !s.regular():
		return run.Artifact{}, errors.New("is not a regular file")
	case !c.before.written(path, s):
		return run.Artifact{}, errStale
	case s.size < p.MinBytes:
		return run.Artifact{}, fmt.Errorf("has %d bytes, and needs at least %d", s.size, p.MinBytes)
	}
	hash, search := sha256.New(), &finder{text: []byte(p.Contains)}
	size, err := copyFile(ctx, io.MultiWriter(hash, search), path, s.size)
	if err != nil {
		return run.Artifact{}, fmt.Errorf("cannot be read: %w", err)
	}
	if p.Contains != "" && !search.found {
		return run.Artifact{}, fmt.Errorf("does not contain %q", p.Contains)
	}
	return run.Artifact{Path: path, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

// copyFile stops at size, because a kept child may still be appending.
func copyFile(ctx context.Context, to io.Writer, path string, size int64) (int64, error) {
	f, err := disk.Open(path) // it may have become a FIFO
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	n, err := io.Copy(to, io.LimitReader(f, size))
	if ctx.Err() != nil {
		return n, ctx.Err()
	}
	return n, err
}

// A finder looks for text in what is written to it, across writes.
type finder struct {
	text, window []byte
	found        bool
}

func (f *finder) Write(p []byte) (int, error) {
	if !f.found {
		f.window = append(f.window, p...)
		f.found = bytes.Contains(f.window, f.text)
		f.window = slices.Delete(f.window, 0, max(0, len(f.window)-len(f.text)))
	}
	return len(p), nil
}
