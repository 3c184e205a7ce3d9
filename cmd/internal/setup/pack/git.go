package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
)

const maxCloneBytes = 4 * bundle.MaxBytes

var cloneTimeout = 5 * time.Minute

var errTooLarge = fmt.Errorf("the download passed %d MiB\n  hint: a pack needs a repository of its own", maxCloneBytes>>20)

// A repository is a bare clone. Files are taken from its objects and never checked
// out, so no hook, filter, submodule or line-end setting comes into play.
type repository string

func (o Origin) clone(ctx context.Context) (files bundle.Bundle, commit string, err error) {
	dir, err := os.MkdirTemp("", "walle-clone-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithTimeoutCause(ctx, cloneTimeout, errors.New("git took over "+words.Duration(cloneTimeout)))
	defer stop()
	repo := repository(dir)
	if err := repo.download(ctx, o); err != nil {
		return nil, "", err
	}
	head, err := repo.git(ctx, "", "rev-parse", "--verify", "HEAD^{commit}")
	if err != nil {
		return nil, "", fmt.Errorf("%w\n  hint: if it has no default branch, give --ref", err)
	}
	commit = string(bytes.TrimSpace(head))
	files, err = repo.files(ctx, commit)
	return files, commit, err
}

func (r repository) download(ctx context.Context, o Origin) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { // git has no limit of its own on what it fetches
		for ctx.Err() == nil {
			if time.Sleep(100 * time.Millisecond); r.size() > maxCloneBytes {
				stop(errTooLarge)
			}
		}
	}()
	args := []string{"clone", "--quiet", "--bare", "--depth=1", "--no-tags", "--template="}
	if o.Ref != "" {
		args = append(args, "--branch="+o.Ref)
	}
	_, err := r.git(ctx, "", append(args, "--", o.Source, ".")...)
	if err == nil && r.size() > maxCloneBytes {
		return errTooLarge
	}
	return err
}

func (r repository) size() (total int64) {
	_ = filepath.Walk(string(r), func(_ string, info fs.FileInfo, _ error) error {
		if info != nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

func (r repository) files(ctx context.Context, commit string) (files bundle.Bundle, err error) {
	listing, err := r.git(ctx, "", "ls-tree", "-r", "-l", "-z", commit)
	if err != nil {
		return nil, err
	}
	var ids strings.Builder
	var wanted [][]byte
	for entry := range strings.FieldsFuncSeq(string(listing), func(r rune) bool { return r == 0 }) {
		head, path, _ := strings.Cut(entry, "\t")
		var mode, kind, id string
		var size int64
		_, _ = fmt.Sscan(head, &mode, &kind, &id, &size) // a submodule has no size
		switch {
		case bundle.Clutter(path):
			continue
		case kind != "blob":
			return nil, fmt.Errorf("%q is a submodule\n  hint: a pack cannot have any; copy its files in", path)
		case mode != "100644" && mode != "100755":
			return nil, bundle.NotPlain(path, fs.ModeSymlink)
		}
		if err := files.Admit(path, size); err != nil {
			return nil, err
		}
		f := bundle.File{Path: path, Executable: mode == "100755", Data: make([]byte, size)}
		files, wanted = files.With(f), append(wanted, f.Data)
		ids.WriteString(id + "\n")
	}
	return files, r.fill(ctx, ids.String(), wanted)
}

// fill reads objects, in order, into buffers of their sizes.
func (r repository) fill(ctx context.Context, ids string, buffers [][]byte) error {
	rest, err := r.git(ctx, ids, "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, buffer := range buffers {
		head, body, _ := bytes.Cut(rest, []byte("\n"))
		if !bytes.HasSuffix(head, fmt.Appendf(nil, " blob %d", len(buffer))) || len(body) <= len(buffer) {
			return fmt.Errorf("the repository is damaged: git gave %.100q", head)
		}
		rest = body[copy(buffer, body)+1:]
	}
	return nil
}

func (r repository) git(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := capped{stop: stop}, capped{stop: stop}
	result, err := proc.Run(ctx, proc.Command{
		Argv: append(git.Argv("-c", "safe.bareRepository=all"), args...),
		Env:  append(git.Env(os.Environ()), "GIT_ALLOW_PROTOCOL="+protocols),
		Dir:  string(r), Stdin: stdin, Stdout: &stdout, Stderr: &stderr,
	})
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("cannot run git: %w", err)
	case !result.OK():
		return nil, fmt.Errorf("git %s: %s", args[0], words.Visible(words.Line(string(stderr.data), 300)))
	}
	return stdout.data, nil
}

// A capped buffer stops a git that says too much, as a small tree of repeated folders makes it.
type capped struct {
	data []byte
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data) > maxCloneBytes {
		c.stop(errTooLarge)
	} else {
		c.data = append(c.data, p...)
	}
	return len(p), nil
}
