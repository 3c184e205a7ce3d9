// Package place takes out of a job where its recipe folder and home folder are, so that
// the hosts of a fleet agree on its digests. What it returns is never run or opened.
package place

import (
	"maps"
	"slices"
	"strings"

	"github.com/walle/walle/spec"
)

// packDataVar is the one variable whose value is a resolved path.
const packDataVar = "WALLE_PACK_DATA"

// An Origin is the folders that one job's paths were resolved against.
type Origin spec.Origin

// Of returns a job's origin.
func Of(j *spec.Job) Origin { return Origin(j.Origin) }

// Short returns a path as ./x if it is in the recipe folder, or else as ~/x if it is in the home folder.
func (o Origin) Short(path string) string { return o.rebase(path, ".", "~") }

// Holds reports whether a path is in the recipe folder.
func (o Origin) Holds(path string) bool {
	_, ok := below(o.Recipes, path)
	return ok
}

// Path returns what stands for a resolved path wherever the two folders are. No real
// path holds the NUL that marks them.
func (o Origin) Path(path string) string { return o.rebase(path, "\x00recipes", "\x00home") }

// Command is Path for a command's program, which is all of it that is ever resolved.
func (o Origin) Command(c spec.Command) spec.Command {
	if len(c.Argv) > 0 {
		c.Argv = append([]string{o.Path(c.Argv[0])}, c.Argv[1:]...)
	}
	return c
}

func (o Origin) rebase(path, recipes, home string) string {
	if rest, ok := below(o.Recipes, path); ok {
		return recipes + rest
	} else if rest, ok := below(o.Home, path); ok {
		return home + rest
	}
	return path
}

func below(folder, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, folder)
	return rest, ok && len(folder) > 1 && (rest == "" || rest[0] == '/')
}

// Removed returns a copy of a job that is the same on every host. Only the paths that loading
// resolved differ from the job's: a command or a prompt means what it says, whatever folder it names.
func Removed(j *spec.Job) *spec.Job {
	p, o := *j, Of(j)
	p.Line, p.Origin = 0, spec.Origin{}
	for _, path := range []*string{&p.File, &p.Pack, &p.Shell, &p.Dir, &p.EnvFile, &p.Workspace.Path} {
		*path = o.Path(*path)
	}
	p.Pin, p.Permissions.WriteRoots = mapped(p.Pin, o.Path), mapped(p.Permissions.WriteRoots, o.Path)
	p.Requires, p.When, p.Phases = o.Requires(p.Requires), o.Command(p.When), mapped(p.Phases, o.phase)
	p.Problems = mapped(p.Problems, o.problem)
	if data, set := j.Env[packDataVar]; set && j.Pack != "" {
		p.Env = maps.Clone(j.Env)
		p.Env[packDataVar] = o.Path(data)
	}
	if t := p.Trigger; t != nil && t.File != nil {
		p.Trigger = &spec.Trigger{File: new(*t.File)}
		p.Trigger.File.Target = o.Path(t.File.Target)
	}
	if p.Agent != nil {
		p.Agent = new(*p.Agent)
		p.Agent.Routes, p.Agent.Policy = mapped(p.Agent.Routes, o.route), o.policy(p.Agent.Policy)
	}
	return &p
}

// Requires is Path for what a job requires.
func (o Origin) Requires(q spec.Requires) spec.Requires {
	q.Commands, q.Files, q.Check = mapped(q.Commands, o.Path), mapped(q.Files, o.Path), o.Command(q.Check)
	return q
}

func (o Origin) phase(p spec.Phase) spec.Phase {
	p.When, p.Run = o.Command(p.When), o.Command(p.Run)
	p.Proof = mapped(p.Proof, func(proof spec.Proof) spec.Proof {
		proof.File, proof.Command = o.Path(proof.File), o.Command(proof.Command)
		return proof
	})
	if p.Fix != nil {
		f := *p.Fix
		f.Verify, f.Hook, f.Setup = o.Command(f.Verify), o.Command(f.Hook), o.Command(f.Setup)
		f.Tracks = mapped(f.Tracks, func(t spec.Track) spec.Track {
			t.Verify = o.Command(t.Verify)
			return t
		})
		p.Fix = &f
	}
	return p
}

func (o Origin) route(r spec.Route) spec.Route {
	r.Provider.Dir, r.Provider.Command = o.Path(r.Provider.Dir), o.Command(r.Provider.Command)
	return r
}

func (o Origin) policy(p spec.Policy) spec.Policy {
	p.File, p.Problems, p.Rescue = o.Path(p.File), mapped(p.Problems, o.problem), mapped(p.Rescue, o.route)
	p.Verifier.Routes, p.Verifier.Command = mapped(p.Verifier.Routes, o.route), o.Command(p.Verifier.Command)
	return p
}

func (o Origin) problem(p spec.Problem) spec.Problem {
	return spec.Problem{File: o.Path(p.File), Line: p.Line, Message: strings.ReplaceAll(p.Message, o.Recipes, "")}
}

// mapped keeps nil apart from empty.
func mapped[T any](items []T, f func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = f(items[i])
	}
	return items
}
