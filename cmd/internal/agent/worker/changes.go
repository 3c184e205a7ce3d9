package worker

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

const (
	maxFiles   = 50_000
	maxChanges = 50
)

// A snapshot is the size and time of each file in a workspace, so that the report
// names what changed rather than what the model says changed. It is nil if there
// are too many to tell.
type snapshot map[string][2]int64

func look(dir fs.FS) snapshot {
	s := snapshot{}
	_ = fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
		case len(s) == maxFiles:
			s = nil
			return fs.SkipAll
		default:
			if info, err := entry.Info(); err == nil {
				s[path] = [2]int64{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil
	})
	return s
}

func (before snapshot) changes(after snapshot) []string {
	if before == nil || after == nil {
		return []string{fmt.Sprintf("unknown: the workspace has over %d files", maxFiles)}
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changes []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		was, existed := before[path]
		switch now, exists := after[path]; {
		case !existed:
			changes = append(changes, "added "+path)
		case !exists:
			changes = append(changes, "removed "+path)
		case was != now:
			changes = append(changes, "changed "+path)
		}
	}
	return changes
}

func abridged(changes []string) []string {
	if more := len(changes) - maxChanges; more > 0 {
		changes = append(changes[:maxChanges], fmt.Sprintf("and %d more", more))
	}
	return changes
}
