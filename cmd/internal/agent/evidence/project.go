package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

// A project knows which paths and module names are the checked code's own.
type project struct {
	dir   string
	files map[string]bool
	named map[string][]string // files by base name
}

func newProject(c Check) *project {
	p := &project{dir: path.Clean(c.Dir), files: map[string]bool{}, named: map[string][]string{}}
	for _, file := range c.Files {
		p.files[file] = true
		p.named[path.Base(file)] = append(p.named[path.Base(file)], file)
	}
	return p
}

var library = lazy(`(^|/)(node_modules|site-packages|dist-packages|vendor|pkg/mod|\.cargo/registry|\.rustup|lib/python[\d.]+)/` +
	`|^/(rustc|usr/(local/)?(include|lib|go))/|^(node:|<|_testmain\.go)`)

// places gives the findings' places, the project's first.
func (p *project) places(found []finding) []Place {
	inside, outside := []Place{}, []Place{}
	for _, f := range found {
		for _, at := range f.places {
			if len(inside) == maxPlaces {
				return inside
			}
			at.File = p.relative(at.File)
			list := &inside
			if path.IsAbs(at.File) || strings.HasPrefix(at.File, "../") {
				list = &outside
			}
			if at.Line > 0 && len(at.File) <= maxText && len(*list) < maxPlaces && !slices.Contains(*list, at) && !library.in(at.File) {
				*list = append(*list, at)
			}
		}
	}
	return append(inside, outside[:min(len(outside), maxPlaces-len(inside))]...)
}

func (p *project) relative(file string) string {
	file = path.Clean(strings.TrimPrefix(file, "file://"))
	// On macOS, /tmp and /var are links into /private.
	for _, dir := range []string{p.dir, "/private" + p.dir} {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return rest
		}
	}
	// A tool that ran in a subfolder names its files from there.
	if same := p.named[path.Base(file)]; len(same) == 1 && strings.HasSuffix(same[0], "/"+file) {
		return same[0]
	}
	return file
}

// inPackage finds a file that go test gave only the base name of.
func (p *project) inPackage(importPath, base string) string {
	for rest := importPath; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		if p.files[rest+"/"+base] {
			return rest + "/" + base
		}
	}
	return base
}

// owns reports whether a module that could not be imported is, or is a slip
// for, one at the top of the project.
func (p *project) owns(module string, f finding) bool {
	var files []string
	for file := range p.files {
		files = append(files, file)
	}
	if len(files) == 0 {
		for _, at := range p.places([]finding{f}) {
			files = append(files, at.File, strings.TrimPrefix(path.Base(at.File), "test_"))
		}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		top, rest, _ := strings.Cut(file, "/")
		next, _, _ := strings.Cut(rest, "/")
		return alike(module, top) || slices.Contains([]string{"src", "lib", "test", "tests"}, top) && alike(module, next)
	})
}

// alike allows one letter to be missing, added, wrong or out of place.
func alike(module, file string) bool {
	name := strings.TrimSuffix(file, ".py")
	longer := len(name) - len(module)
	return module == name || len(name) > 3 && -1 <= longer && longer <= 1 && smetrics.WagnerFischer(module, name, 1, 1, 2) <= 2
}
