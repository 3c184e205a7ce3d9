package proc

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/output"
)

// With words the result, followed by what the command said, if anything.
func (r Result) With(said string) string {
	if said == "" {
		return r.String()
	}
	return r.String() + ": " + said
}

// A Failure is a command that started, and did not succeed.
type Failure struct {
	Result Result
	Said   string // the end of its stderr, unmasked
}

func (f Failure) Error() string { return f.Result.With(f.Said) }

// Output runs c, and returns its stdout. More than limit bytes of that is an error,
// so that a part is never taken for the whole.
func Output(ctx context.Context, c Command, limit int) (string, error) {
	stdout := bounded{limit: limit}
	var stderr output.Tail
	c.Stdout, c.Stderr = &stdout, &stderr
	result, err := Run(ctx, c)
	switch {
	case err != nil:
	case !result.OK():
		err = Failure{result, stderr.String()}
	case stdout.over:
		err = fmt.Errorf("%s printed more than %d bytes", filepath.Base(c.Argv[0]), limit)
	}
	return string(stdout.kept), err
}

type bounded struct {
	kept  []byte
	limit int
	over  bool
}

func (b *bounded) Write(p []byte) (int, error) {
	room := b.limit - len(b.kept)
	b.kept, b.over = append(b.kept, p[:min(len(p), room)]...), b.over || len(p) > room
	return len(p), nil
}
