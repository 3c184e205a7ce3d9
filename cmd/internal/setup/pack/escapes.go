package pack

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/spec"
)

// escapes finds the ways out of a pack that the loader cannot see, since they are
// inside a shell command or an env_file.
func escapes(jobs []*spec.Job) (problems []spec.Problem) {
	for _, j := range jobs {
		report := func(message, hint string) {
			problems = append(problems, spec.Problem{File: j.File, Line: j.Line, Message: message, Hint: hint})
		}
		for _, script := range scripts(*j) {
			if !disk.Inside(j.Pack, script) {
				report(fmt.Sprintf("it runs %q, which is outside the pack", asWritten(j, script)), "keep its scripts inside it, and name a program as it is on the PATH")
			}
		}
		for _, name := range variables(j) {
			if strings.HasPrefix(name, "LD_") {
				report(fmt.Sprintf("it sets %q, which could load code before the job is confined", name), "set it inside the command")
			}
		}
	}
	return problems
}

// asWritten gives back the relative path that a script was named by, if it was.
func asWritten(j *spec.Job, script string) string {
	recipe, _ := os.ReadFile(j.File)
	if rel, err := filepath.Rel(j.Dir, script); err == nil && strings.Contains(string(recipe), rel) {
		return rel
	}
	return script
}

// scripts returns what a job's commands seem to run, were they started in the pack.
func scripts(j spec.Job) []string {
	j.Workspace.Mode, j.Pin = spec.Current, nil
	return slices.Compact(slices.Sorted(slices.Values(inspect.Watched(&j))))
}

func variables(j *spec.Job) []string {
	names := slices.Collect(maps.Keys(j.Env))
	names = slices.AppendSeq(names, maps.Keys(environ.Load(j.EnvFile).Vars)) // a job whose file cannot be read does not start
	return slices.Sorted(slices.Values(names))
}
