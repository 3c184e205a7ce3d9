// Package inspect reads what a job depends on: its requirements, and the files
// whose change may mend it or void its acceptance. It writes and runs nothing.
package inspect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// Missing says which of a job's requirements are unmet, or "" if none. It leaves
// out `requires.check`, which is a command.
func Missing(j *spec.Job, now time.Time) string {
	var missing []string
	lack := func(format string, args ...any) { missing = append(missing, fmt.Sprintf(format, args...)) }

	env, err := environ.Of(j)
	if errors.Is(err, fs.ErrNotExist) {
		lack("env_file %s does not exist", j.EnvFile)
	} else if err != nil {
		lack("env_file: %v", err)
	}
	for _, name := range j.Requires.Commands {
		if _, err := proc.LookPath(name, j.Dir, env); err != nil {
			lack("%v", err)
		}
	}
	for _, name := range j.Requires.Env {
		if env.Get(name) == "" {
			lack("the variable %s is not set (cron has none of your shell's: put it in the job's env_file)", name)
		}
	}
	for _, path := range j.Requires.Files {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			lack("the file %s does not exist", path)
		} else if err != nil {
			lack("%v", err)
		}
	}
	if at := j.Requires.Expires; !at.IsZero() && !now.Before(at) {
		lack("its credentials expired at %s: renew them, and update requires.expires", words.Time(at))
	}
	return strings.Join(missing, "\n")
}
