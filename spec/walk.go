package spec

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/internal/textfile"
)

// A walker finds the sources under a folder, entering each real folder once.
type walker struct {
	dir     string
	sources []*source
	entered map[string]bool // by real path
	links   []string        // to folders, and not yet followed
}

func walk(dir string) []*source {
	w := walker{dir: dir, entered: make(map[string]bool)}
	w.enter(dir)
	// Links wait their turn, so that a folder is known by its own name if it can be.
	for i := 0; i < len(w.links); i++ {
		link := w.links[i]
		if target := realPath(link); !within(target, realPath(dir)) && !within(target, realPath(filepath.Dir(link))) {
			w.enter(link)
		}
	}
	return w.sources
}

func (w *walker) enter(dir string) {
	resolved := realPath(dir)
	if w.entered[resolved] {
		return
	}
	w.entered[resolved] = true
	entries, err := os.ReadDir(dir)
	w.sources = append(w.sources, &source{Source: Source{Path: dir, Dir: true}, listErr: textfile.Cause(err)})
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."), strings.HasPrefix(entry.Name(), "_"):
		case entry.Type()&fs.ModeSymlink != 0 && packOf(w.dir, path+"/") != "": // it could lead anywhere
		case entry.IsDir():
			w.enter(path)
		case entry.Type()&fs.ModeSymlink != 0 && isFolder(path):
			w.links = append(w.links, path)
		case isRecipeFile(path):
			w.sources = append(w.sources, &source{Source: Source{Path: path}})
		}
	}
}

func isRecipeFile(path string) bool {
	ext := filepath.Ext(path)
	return strings.EqualFold(ext, ".yaml") || strings.EqualFold(ext, ".yml")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// within reports whether path is dir or lies under it.
func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
