package codexhealth

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/words"
)

const (
	skillFile    = "SKILL.md"
	backupSuffix = ".walle-bak"

	scanRarely = 6 * time.Hour
	scanSoon   = time.Minute

	maxDepth      = 10 // folders below a root: Codex's six, under a plugin's own
	maxSkillNotes = 20
)

// A scan is one pass over the skills that Codex would load.
type scan struct {
	launch            *Launch
	checked, findings int
	writeFailed       bool
}

func (l *Launch) checkSkills(ctx context.Context) {
	now := l.request.Now
	if now.Before(l.request.Memory.NextScan[l.home]) {
		return
	}
	s := scan{launch: l}
	s.pluginCache(ctx)
	for _, dir := range l.userSkillDirs() {
		walkSkills(ctx, dir, func(name string, _ bool) { s.diagnose(filepath.Join(dir, name)) })
	}
	if s.findings > maxSkillNotes {
		l.notef("%d more findings about skills are not listed", s.findings-maxSkillNotes)
	}
	l.nextScan = now.Add(scanRarely)
	if s.writeFailed || ctx.Err() != nil {
		l.nextScan = now.Add(scanSoon)
	}
	if s.checked > 0 {
		l.notef("checked %s; the next scan is due from %s", words.Count(s.checked, "skill"), words.Time(l.nextScan))
	}
}

func (l *Launch) userSkillDirs() []string {
	dirs := []string{filepath.Join(l.home, "skills")}
	if home := l.request.getenv("HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, ".agents", "skills"))
	}
	for _, dir := range projectDirs(l.request.Dir) {
		dirs = append(dirs, filepath.Join(dir, ".agents", "skills"), filepath.Join(dir, ".codex", "skills"))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (s *scan) pluginCache(ctx context.Context) {
	dir := filepath.Join(s.launch.home, "plugins", "cache")
	cache, err := openCache(dir)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.found("skills in %s were left alone: %v", dir, cause(err))
		}
		return
	}
	defer cache.Close()
	walkSkills(ctx, dir, func(name string, linked bool) {
		if !linked {
			s.repair(cache, name)
		} else if _, err := cache.Stat(name); err != nil { // a link within the cache is reached by its own name
			s.diagnose(filepath.Join(dir, name))
		}
	})
}

// openCache refuses a cache that is itself a link, since the files where it
// leads may be a person's own.
func openCache(dir string) (*os.Root, error) {
	for _, path := range []string{filepath.Dir(dir), dir} {
		if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return nil, errors.New("the plugin cache is behind a symbolic link")
		}
	}
	return os.OpenRoot(dir)
}

// walkSkills visits each skill under dir, by its relative name. It does not
// descend through links, but does visit a link to a skill or to its folder.
func walkSkills(ctx context.Context, dir string, visit func(name string, linked bool)) {
	tree := os.DirFS(dir)
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || ctx.Err() != nil {
			return fs.SkipAll
		}
		linked := entry.Type() == fs.ModeSymlink
		switch {
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || strings.Count(name, "/") >= maxDepth):
			return fs.SkipDir
		case !entry.IsDir() && entry.Name() == skillFile:
			visit(name, linked)
		case linked:
			if _, err := fs.Stat(tree, name+"/"+skillFile); err == nil {
				visit(name+"/"+skillFile, true)
			}
		}
		return nil
	})
}

// overlong returns the skill at path if its description is too long.
func (s *scan) overlong(path string) (skill, bool) {
	s.checked++
	text, err := readFile(path)
	if err != nil {
		s.found("skill %s was left alone: %v", path, cause(err))
		return skill{}, false
	}
	k, err := parseSkill(text)
	if err != nil {
		s.found("skill %s was left alone: %v", path, err)
		return skill{}, false
	}
	return k, k.length() > maxDescription
}

func (s *scan) diagnose(path string) {
	if k, ok := s.overlong(path); ok {
		s.found("skill %s was left alone, as it is not generated: shorten its description from %d characters to %d",
			path, k.length(), maxDescription)
	}
}

func (s *scan) repair(cache *os.Root, name string) {
	path := filepath.Join(cache.Name(), name)
	k, ok := s.overlong(path)
	if !ok {
		return
	}
	short, err := k.shortened()
	if err != nil {
		s.found("skill %s was left alone: %v", path, err)
		return
	}
	if err := rewrite(cache, name, k.text, short); err != nil {
		s.writeFailed = true
		s.found("skill %s could not be rewritten: %v", path, cause(err))
		return
	}
	s.found("skill %s: shortened its description of %d characters; the original is in %s", path, k.length(), skillFile+backupSuffix)
}

// rewrite changes nothing until the backup is safe.
func rewrite(cache *os.Root, name string, original, short []byte) error {
	info, err := cache.Lstat(name)
	if err != nil {
		return err
	}
	if err := replaceFile(cache, name+backupSuffix, original, info.Mode().Perm()); err != nil {
		return err
	}
	return replaceFile(cache, name, short, info.Mode().Perm())
}

func (s *scan) found(format string, args ...any) {
	if s.findings++; s.findings <= maxSkillNotes {
		s.launch.notef(format, args...)
	}
}
