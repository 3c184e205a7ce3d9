package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

// PacksFolder is the part of a recipe folder in which each folder is a pack:
// someone else's recipes. Its place alone makes a folder a pack, so there is no
// marker whose loss would set its recipes free.
const PacksFolder = "packs"

// WithPack loads the Set's folder again as if dir, an absolute path, were the pack
// of that folder's name. It shows what installing it would do.
func (s *Set) WithPack(dir string) *Set {
	sources := slices.DeleteFunc(walk(s.Dir), func(other *source) bool {
		return filepath.Base(packOf(s.Dir, other.Path)) == filepath.Base(dir) || errors.Is(other.listErr, fs.ErrNotExist) // an Empty Set may have no folder yet
	})
	for _, added := range walk(dir) {
		added.pack = dir
		sources = append(sources, added)
	}
	fallback := s.Settings
	return load(s.Dir, sources, &fallback)
}

// packOf returns the folder of the pack that path is inside, or "".
func packOf(dir, path string) string {
	rest, inside := strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
	top, rest, _ := strings.Cut(rest, "/")
	pack, _, deeper := strings.Cut(rest, "/")
	if !inside || !deeper || !strings.EqualFold(top, PacksFolder) { // some file systems ignore case
		return ""
	}
	return filepath.Join(dir, top, pack)
}

// joinPack leaves a recipe of a pack nothing but a job or a Budget, named apart from all others.
func (r *recipe) joinPack(pack string) {
	r.pack = pack
	if r.kind != kindUnknown && r.kind != kindBudget && !r.isJob() {
		r.problems = nil
		r.report(r.root.Fault("a pack cannot bring `kind: "+r.kind+"`", "remove it; a pack holds only jobs and Budgets"))
		r.kind = kindUnknown
	}
	full := r.qualify(r.name)
	if r.name = name.Fold(full); !name.Valid(full) {
		r.report(r.root.Fault(document.Quote(full)+", its name with that of its pack, is not a valid name", "keep to 100 of a-z, 0-9, _ and -"))
	}
}

// qualify returns what a name stands for when the recipe uses it.
func (r *recipe) qualify(local string) string {
	if r.pack == "" || local == "" {
		return local
	}
	return filepath.Base(r.pack) + "_" + local
}

// yieldToOwn leaves out each recipe of a pack whose name one of the folder's own
// has, so that a pack can neither take its place nor make it a duplicate.
func yieldToOwn(recipes []*recipe) []*recipe {
	if !slices.ContainsFunc(recipes, (*recipe).packed) {
		return recipes
	}
	own := make(map[string]*recipe)
	for _, r := range recipes {
		if !r.packed() {
			own[r.name] = r
		}
	}
	return slices.DeleteFunc(recipes, func(r *recipe) bool {
		first := own[r.name]
		if first == nil || !r.packed() {
			return false
		}
		r.report(r.root.Fault(fmt.Sprintf("the name %q is taken by %s, so the pack's recipe is ignored", r.name, first.place()),
			"rename your own, or add the pack under another --name"))
		return true
	})
}

func (r *recipe) packed() bool { return r.pack != "" }

// keepLinksInPacks stops a pack's job from following any but its pack's own.
func keepLinksInPacks(jobs []*recipe) {
	if !slices.ContainsFunc(jobs, (*recipe).packed) {
		return
	}
	packs := make(map[string]string, len(jobs))
	for _, r := range jobs {
		packs[r.name] = r.pack
	}
	for _, r := range jobs {
		if r.packed() && r.job.After != "" && packs[r.job.After] != r.pack {
			r.reportAfter("after: the pack has no job named "+document.Quote(r.root.Get("after").Text()), "a pack's job can follow only another of the same pack")
			r.job.After = ""
		}
	}
}

// stayInPack reports a path, written in a pack and starting at the recipe's folder, that leaves the pack.
func (d decoder) stayInPack(n *node, path string) {
	if d.packed() && (filepath.IsAbs(path) || strings.HasPrefix(path, "~") || !within(d.pack, absolute(filepath.Dir(d.file), path))) {
		d.fail(n, ": "+document.Quote(path)+" is outside the pack", "give a relative path inside it, or for a program its name on the PATH")
	}
}

// enclose holds a pack's job to its pack. It runs only as accepted, with every byte
// of the pack frozen, and works on a copy, so that running it changes none of them.
func (d decoder) enclose(j *draft) {
	d.refuseEscapes(j)
	j.RequireAcceptance, j.Pin = true, append(j.Pin, d.pack)
	if lock := d.root.Get("lock"); lock != nil {
		j.Lock = d.qualify(lock.Text())
	}
	if j.Workspace.Mode == Current {
		j.Workspace = Workspace{Mode: Isolated, Path: d.pack}
	}
	data := filepath.Join(filepath.Dir(d.pack), ".data", filepath.Base(d.pack))
	j.Permissions.WriteRoots = []string{data}
	if j.Env == nil {
		j.Env = make(map[string]string)
	}
	j.Env["WALLE_PACK_DATA"] = data
	j.Env["PYTHONDONTWRITEBYTECODE"] = "1" // or an import writes beside its module, where nothing confines it
}

func (d decoder) refuseEscapes(j *draft) {
	for _, root := range d.root.Get("permissions").Get("write_roots").Items() {
		d.fail(root, ": a pack cannot choose where it writes", "remove it, and write in the workspace or in $WALLE_PACK_DATA")
	}
	for _, fix := range d.fixes() {
		d.fail(fix, " needs a repository, which is outside the pack", "remove it")
	}
	if n := d.root.Get("workspace"); n != nil && j.Workspace.Mode == Worktree {
		d.fail(n, ": a worktree needs a repository, which is outside the pack", "remove it")
	}
	for _, key := range []string{"env", "env_file"} {
		if n := d.root.Get(key); n != nil && j.Agent != nil {
			d.fail(n, " could redirect the Provider of a pack's prompt", "remove it")
		}
	}
}
