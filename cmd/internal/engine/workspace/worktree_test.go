package workspace

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

// A site is a folder with remote.git, a colleague's clone, and the user's clone,
// app, whose file f says "one" while the remote's says "two".
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	t.Parallel()
	s := site{t, t.TempDir()}
	s.sh(`git init -q --bare -b main remote.git; git init -q -b main colleague; cd colleague
		git remote add origin ../remote.git
		echo one >f; git add f; git commit -qm one; git tag v1; git push -q origin main v1
		git clone -q ../remote.git ../app
		echo two >f; git commit -qam two; git push -q origin main main:topic/new`)
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) sh(script string) string {
	s.Helper()
	return sh(s.T, s.dir, script)
}

func (s site) worktree(repository, ref string) spec.Workspace {
	return spec.Workspace{Mode: spec.Worktree, Path: s.path(repository), Ref: ref}
}

func (s site) prepare(repository, ref, at string) Place {
	s.Helper()
	place, err := Prepare(s.Context(), s.worktree(repository, ref), "", s.path(at), runGit)
	if err != nil {
		s.Fatal(err)
	}
	return place
}

func (s site) confined(p Place, script string) error {
	s.Helper()
	if ok, why := confine.Enforced(); !ok {
		testenv.Unable(s, why)
	}
	argv, err := confine.Wrap([]string{"sh", "-ec", script}, append(p.Writable, s.path("remote.git")))
	if err != nil {
		s.Fatal(err)
	}
	_, err = execute(s.Context(), p.Dir, argv...)
	return err
}

func TestRefs(t *testing.T) {
	s := newSite(t)
	for ref, want := range map[string]string{
		"": "one", "main": "one", "v1": "one", s.sh("git -C app rev-parse HEAD"): "one",
		"origin/main": "two", "refs/remotes/origin/main": "two", "origin/topic/new": "two",
		"origin/HEAD": "two", "origin": "two", "@{upstream}": "two", "origin/main~1": "one",
	} {
		s.sh("git -C app update-ref refs/remotes/origin/main main")
		s.prepare("app", ref, "at")
		if got := s.sh("cd at; git branch --show-current; cat f"); got != want {
			t.Errorf("ref %q gave %q, want %q and no branch", ref, got, want)
		}
	}
}

func TestUsersCloneIsLeftAlone(t *testing.T) {
	s := newSite(t)
	s.sh(`cd app; echo staged >f; git add f; echo edited >f; git branch mirror
		git config --add remote.origin.fetch +refs/heads/main:refs/heads/mirror
		mkdir -p .git/hooks; printf '#!/bin/sh\ntouch hooked\n' >.git/hooks/post-checkout; chmod +x .git/hooks/*`)
	const snapshot = "cd app; cat f .git/HEAD .git/config; cksum .git/index; git show-ref --heads --tags; ls .git | grep HEAD"
	before := s.sh(snapshot)
	s.prepare("app", "origin/main", "at")
	if after := s.sh(snapshot); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	s.sh("test ! -e at/hooked")
}

func TestErrorsSayTheFix(t *testing.T) {
	s := newSite(t)
	s.sh("mkdir plain; git -C colleague remote set-url origin ../moved.git")
	for _, c := range [][3]string{
		{"absent", "main", "correct workspace.path"},
		{"plain", "main", "is not a git repository"},
		{"app", "mian", `no commit "mian"; set workspace.ref`},
		{"app", "--all", `no commit "--all"`},
		{"app", "origin/mian", "couldn't find remote ref"},
		{"colleague", "origin/main", "cannot fetch origin/main"},
	} {
		_, err := Prepare(t.Context(), s.worktree(c[0], c[1]), "", s.path("at"), runGit)
		wantError(t, err, c[2])
		s.sh("test ! -e at")
	}
}

func TestFetchAsksForNoPassword(t *testing.T) {
	s := newSite(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	s.sh(`printf '#!/bin/sh\ntouch "$0.ran"\n' >ask; chmod +x ask
		git -C app config core.askPass "$PWD/ask"; git -C app remote set-url origin ` + server.URL)
	_, err := Prepare(t.Context(), s.worktree("app", "origin/main"), "", s.path("at"), runGit)
	wantError(t, err, "without a prompt")
	s.sh("test ! -e ask.ran")
}

func TestJobsShareARepository(t *testing.T) {
	s := newSite(t)
	var jobs sync.WaitGroup
	for i := range 6 {
		jobs.Go(func() {
			if _, err := Prepare(t.Context(), s.worktree("app", "origin/main"), "", s.path(fmt.Sprint(i, "/at")), runGit); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	if got := s.sh("grep -l two ?/at/f | wc -l"); got != "6" {
		t.Errorf("%s of 6 worktrees are up to date", got)
	}
}

func TestConfinedGit(t *testing.T) {
	for _, repository := range []string{"app", "app/sub", "linked", "bare.git", "symlink"} {
		t.Run(repository, func(t *testing.T) {
			s := newSite(t)
			s.sh(`mkdir app/sub; ln -s app symlink; git -C app worktree add -q ../linked
				git clone -q --bare remote.git bare.git; git -C app gc -q`)
			place := s.prepare(repository, "origin/main", "a run/at")
			s.sh("cd colleague; git commit -q --allow-empty -m three; git tag v3; git push -q origin main v3")
			err := s.confined(place, `echo detached >f; git commit -qam detached
				git checkout -qb bot/deps; echo work >g; git add g; git commit -qm work
				git fetch -q origin; git push -q origin HEAD:refs/heads/deps`)
			if err != nil {
				t.Fatal(err)
			}
			if got := s.sh("git -C remote.git show deps:g"); got != "work" {
				t.Errorf("the remote has %q", got)
			}
		})
	}
}

func TestConfinedJobCannotReachTheUsersClone(t *testing.T) {
	s := newSite(t)
	s.sh("mkdir -p app/.git/hooks")
	place := s.prepare("app", "origin/main", "at")
	s.prepare("app", "main", "other")
	for _, name := range []string{"f", "new", ".git/hooks/pre-commit", ".git/config", ".git/index", ".git/HEAD", ".git/worktrees/other/HEAD"} {
		wantError(t, s.confined(place, "echo x >>../app/"+name), "Permission denied")
	}
	wantError(t, s.confined(place, "git config user.name B"), "Permission denied")
}

func TestReopenWorktree(t *testing.T) {
	s := newSite(t)
	want := s.prepare("app", "main", "at")
	if got, err := Reopen(s.worktree("app", "main"), "", want.Dir); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Reopen = %v, %v; want %v", got, err, want)
	}
	_, err := Reopen(s.worktree("colleague", "main"), "", want.Dir)
	wantError(t, err, "no longer a worktree")
	s.prepare("app", "main", "other")
	s.sh("cp other/.git at/.git")
	_, err = Reopen(s.worktree("app", "main"), "", want.Dir)
	wantError(t, err, "no longer a worktree")
}

func TestRemoveTakesOnlyItsOwnEntry(t *testing.T) {
	s := newSite(t)
	s.sh("mkdir real; ln -s real state")
	s.prepare("app", "main", "state/at")
	s.prepare("app", "main", "kept")
	s.sh("cp -R kept copy; ln -s kept link; mkdir main; echo 'gitdir: ../app/.git' >main/.git")
	for _, name := range []string{"state/at", "copy", "link", "main"} {
		if err := Remove(s.path(name)); err != nil {
			t.Error(err)
		}
		s.sh("test ! -e " + name)
	}
	if got := s.sh("git -C kept status --short; ls app/.git/worktrees"); got != "kept" {
		t.Errorf("the entries are %q", got)
	}
}

func TestWorkspaceDeletedByHand(t *testing.T) {
	s := newSite(t)
	s.prepare("app", "main", "at")
	s.sh("rm -rf at")
	s.prepare("app", "main", "at")
}
