// Package spec loads a folder of YAML recipes into jobs and settings, and says
// what is wrong with those that are invalid. It reads recipes and nothing
// else: it must not run a command, touch state or look at the clock.
//
// A field with no comment holds the recipe key of the same name, which the
// schemas describe. Its structs, and those of the packages below it, may gain
// fields in any release, so name the fields in a literal. A type with constants,
// such as ProviderType, may gain values.
package spec

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/walle/walle/internal/textfile"
)

// Load reads every *.yaml and *.yml file under dir, skipping names that start
// with "." or "_". It fails only if dir itself cannot be read; any other
// trouble is in the Set. The fallback, which may be nil, is the last valid
// Settings.
func Load(dir string, fallback *Settings) (*Set, error) {
	dir, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	return load(dir, walk(dir), fallback), nil
}

// LoadFiles is like Load, as if dir held only the given files. To get the jobs
// that Load would, include each Shared source, and each source that defines
// the name of a wanted job or of one that it comes after. Relative paths start
// at dir, and files that no longer exist are left out.
func LoadFiles(dir string, files []string, fallback *Settings) (*Set, error) {
	dir, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	var sources []*source
	seen := make(map[string]bool)
	for _, file := range files {
		if path := absolute(dir, file); !seen[path] {
			seen[path] = true
			sources = append(sources, &source{Source: Source{Path: path}})
		}
	}
	return load(dir, sources, fallback), nil
}

// With loads the Set's folder again as if a file, which need not exist, held text
// with Unix line ends. It shows what saving that text would do.
func (s *Set) With(file, text string) *Set {
	draft, sources := &source{Source: Source{Path: absolute(s.Dir, file)}, draft: &text}, walk(s.Dir)
	if i := slices.IndexFunc(sources, func(other *source) bool { return other.Path == draft.Path }); i >= 0 {
		sources[i] = draft
	} else {
		sources = append(sources, draft)
	}
	fallback := s.Settings
	return load(s.Dir, sources, &fallback)
}

// openFolder returns the absolute path of a folder that can be listed.
func openFolder(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		var f *os.File
		// The dot makes the open fail on anything but a folder that can be entered.
		if f, err = os.Open(abs + "/."); err == nil {
			return abs, f.Close()
		}
	}
	return "", fmt.Errorf("cannot read the recipe folder %s: %w", dir, textfile.Cause(err))
}

func load(dir string, sources []*source, fallback *Settings) *Set {
	inParallel(sources, func(s *source) {
		s.pack = cmp.Or(s.pack, packOf(dir, s.Path))
		s.read(fallback)
	})
	sources = slices.DeleteFunc(sources, func(s *source) bool { return s.gone })

	var all []*recipe
	for _, s := range sources {
		all = append(all, s.recipes...)
	}
	jobs, settings := yieldToOwn(ofKind(all, kindSkill, kindAutomation)), ofKind(all, kindSettings)

	set := &Set{Dir: dir, Settings: settingsInForce(settings, fallback)}
	if len(settings) == 0 && slices.ContainsFunc(sources, func(s *source) bool { return s.doubted }) {
		set.Settings = *fallback
	}
	set.folder = newFolder(set.Settings, all)
	set.Providers, set.Policy = validProviders(set.folder.providers), set.folder.policy
	set.Settings.PolicyFile = set.Policy.File
	home, _ := os.UserHomeDir() // a recipe that needs it says so
	inParallel(jobs, func(r *recipe) {
		r.job = set.folder.job(r)
		r.job.Origin = Origin{Recipes: dir, Home: filepath.Clean(home)}
	})
	keepLinksInPacks(jobs)
	set.Jobs = link(jobs)
	for _, s := range sources {
		set.Sources = append(set.Sources, s.Source)
	}
	for _, r := range all {
		set.Problems = append(set.Problems, r.problems...)
	}
	sortProblems(set.Problems)
	return set
}

func ofKind(all []*recipe, kinds ...string) []*recipe {
	var found []*recipe
	for _, r := range all {
		if slices.Contains(kinds, r.kind) {
			found = append(found, r)
		}
	}
	return found
}

func inParallel[T any](items []T, do func(T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(items)); i = next.Add(1) {
				do(items[i-1])
			}
		})
	}
	workers.Wait()
}
