// Package proof checks the evidence that a phase did its work: a file, a command
// or an HTTP answer. It must change nothing and start no process itself, and it
// must not credit a phase with what an earlier run left.
package proof

import (
	"context"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// A Check is a phase's proofs, with the files as they were before it started.
type Check struct {
	proofs []spec.Proof
	dir    string
	before snapshot
}

// Before notes the files that the proofs name, relative to dir. If one has only
// just changed, it waits until a further change would get a different timestamp.
func Before(proofs []spec.Proof, dir string) *Check {
	c := &Check{proofs: proofs, dir: dir, before: snapshot{}}
	for _, p := range proofs {
		if p.File == "" {
			continue
		}
		paths, _ := matches(dir, p.File) // Verify reports a bad pattern
		for _, path := range paths {
			c.before.note(path)
		}
	}
	time.Sleep(c.before.blindFor(time.Now()))
	return c
}

// Verify returns one Evidence for each proof, in order, and the files that
// passed. It leaves commands to exec. Its text may quote the recipe and what
// exec says, so the caller masks it.
func (c *Check) Verify(
	ctx context.Context, exec func(context.Context, spec.Command) (ok bool, detail string),
) ([]run.Evidence, []run.Artifact) {
	evidence := make([]run.Evidence, len(c.proofs))
	var artifacts []run.Artifact
	for i, p := range c.proofs {
		e := &evidence[i]
		switch {
		case p.File != "":
			var passed []run.Artifact
			passed, e.Detail = c.verifyFile(ctx, p)
			e.Check, e.OK = "file "+p.File, len(passed) > 0
			artifacts = merge(artifacts, passed)
		case p.HTTP != "":
			e.Check = "http " + mask.URL(p.HTTP)
			e.OK, e.Detail = verifyHTTP(ctx, p)
		default:
			e.Check = "command " + p.Command.String()
			e.OK, e.Detail = exec(ctx, p.Command)
		}
	}
	return evidence, artifacts
}

// merge lists a file once, however many proofs it passed.
func merge(earlier, later []run.Artifact) []run.Artifact {
	again := make(map[string]bool, len(later))
	for _, a := range later {
		again[a.Path] = true
	}
	return append(slices.DeleteFunc(earlier, func(a run.Artifact) bool { return again[a.Path] }), later...)
}
