package action

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/fix"
	"github.com/walle/walle/cmd/internal/agent/oneoff"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Fix makes a job of the repair of the checkout around dir, and returns the request
// that runs it. If the same repair was cut off, the request goes on with that.
func Fix(ctx context.Context, s *site.Site, dir string, f oneoff.FixJob, writeRoots []string, note func(string, ...any)) (Request, error) {
	checkout, err := fix.Capture(ctx, dir)
	if err != nil {
		return Request{}, site.Usagef("%w", err)
	}
	if checkout.Dirty {
		note("your uncommitted and untracked files will be a commit of their own on the branch, and not in the diff")
	}
	f.Kind, f.Workspace, f.Fix.Dir = "Automation", oneoff.FixWorkspace{Mode: "worktree", Path: checkout.Top, Ref: checkout.Commit}, checkout.Dir
	f.Name = cmp.Or(f.Name, "fix-"+job.Digest(filepath.Join(checkout.Top, checkout.Dir) + "\n" + f.Fix.Verify)[:6])
	if _, err := exec.LookPath("bash"); err == nil { // which hooks written for other loops expect
		f.Shell = "bash"
	}
	if f.Fix.Hook == "" || writeRoots != nil {
		f.Permissions = &oneoff.TaskPermissions{WriteRoots: append(append([]string{}, buildCaches()...), writeRoots...)}
	}
	recipe, _ := json.Marshal(f) // it always encodes
	spawn, request := ledger.Spawn{Dir: dir, Recipe: string(recipe)}, Request{Name: f.Name, Reason: run.Manual}
	if request.From, err = cutOff(s, f.Name, spawn); err != nil || request.From != "" {
		return request, err
	}
	_, err = enlist(s, spawn)
	return request, err
}

// buildCaches are where compilers and test runners write, whatever the project.
func buildCaches() (dirs []string) {
	user, _ := os.UserCacheDir()
	for _, dir := range []string{user, os.Getenv("GOCACHE")} {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// cutOff returns the id of the job's last run, if that was lost in the middle of
// this very repair. One of other files or flags is given up.
func cutOff(s *site.Site, name string, spawn ledger.Spawn) (string, error) {
	earlier, err := s.Spawn(name)
	j := s.Set.Job(name)
	if err != nil || j == nil {
		return "", nil //nolint:nilerr // there is no such job to go on with
	}
	if _, err := keeper.RecoverIfLost(s.Ledger, ledger.About(j)); err != nil {
		return "", err
	}
	r, err := s.Record(name)
	if err != nil || r.Live != nil || len(r.Recent) == 0 {
		return "", nil //nolint:nilerr // enlist says what stands in the way
	}
	last := r.Recent[len(r.Recent)-1]
	unfinished := slices.ContainsFunc(last.Repairs, func(r run.Repair) bool { return r.Result == "" })
	if earlier == spawn && unfinished && (last.Stop == run.Lost || last.Status == run.Pending) {
		return last.ID(), nil
	}
	if r.Going() {
		_, err = askToStop(s, ledger.About(j), 0)
	}
	return "", err
}
