package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Set is what a recipe folder asks for.
type Set struct {
	Dir  string // absolute
	Jobs []*Job // sorted by name, one to a name, invalid ones included

	// Settings are those in force: the folder's, or the defaults if it has
	// none. While the folder's are invalid or unreadable, they are the fallback.
	Settings Settings

	Providers []Provider // the valid ones, built-in ones included, sorted by name

	Policy Policy // the zero Policy if the folder has none

	Problems []Problem // those of jobs too, sorted by file and line
	Sources  []Source  // in the order that they were found

	folder *folder
}

// Job returns the job of that name, or nil.
func (s *Set) Job(name string) *Job {
	i, found := slices.BinarySearchFunc(s.Jobs, name, func(j *Job, name string) int {
		return strings.Compare(j.Name, name)
	})
	if !found {
		return nil
	}
	return s.Jobs[i]
}

// A Source is a folder or a recipe file that a Set depends on.
type Source struct {
	Path   string   // absolute
	Dir    bool     // it is a folder
	Jobs   []string // the names that it defines, even those that another file does too
	Shared bool     // it holds, or may hold, Settings, a Budget, a Provider or a Policy
}

// A Problem is something wrong with a recipe. Problems can be compared with ==.
type Problem struct {
	_ struct{} // so that a literal must name its fields

	File    string `json:"file"` // absolute
	Line    int    `json:"line"` // from 1; trouble with a whole file is at its first line
	Message string `json:"message"`
	Hint    string `json:"hint"` // how to fix it
}

// Error returns the place and the cause, without the hint.
func (p Problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

func sortProblems(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
