package fix

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// What a repair remembers only helps a later one, so trouble with it is logged, and stops nothing.

// A lesson is a trusted claim, as a fixer is told it.
type lesson struct {
	ID         string       `json:"id"`
	State      memory.State `json:"state"`
	RootCause  string       `json:"root_cause"`
	Prevention string       `json:"prevention"`
}

func (r *repair) project() string { return disk.Resolve(r.Job.Workspace.Path) }

// files returns those that a failure names, from the top of the repository.
func (r *repair) files(f run.Failure) (files []string) {
	for _, place := range f.Places {
		if file := place[:strings.LastIndex(place, ":")]; !path.IsAbs(file) {
			files = append(files, path.Join(r.Dir, file))
		}
	}
	return slices.Compact(files)
}

func (t *track) lessons(f run.Failure) []lesson {
	r := t.repair
	claims, err := memory.Matching(r.Ledger, memory.Query{Project: r.project(), Category: f.Category, Fingerprint: f.Fingerprint, Tests: f.Tests, Files: r.files(f)})
	r.mention(err)
	lessons := []lesson{}
	for _, c := range claims {
		lessons = append(lessons, lesson{c.ID, c.State, c.RootCause, c.Prevention})
	}
	return lessons
}

// propose records a fix's root cause, if it gave one, and returns the claim's id.
func (t *track) propose(fix run.Fix) string {
	r, f, h := t.repair, t.Failures[fix.Failure], fix.Hypothesis
	if h.Why == "" {
		return ""
	}
	c := memory.Claim{
		Category: f.Category, RootCause: h.Why, Prevention: h.Prevention,
		Context: words.Line(r.Masker.String(t.own.Verify.String())+": "+f.Error, maxField),
		Project: r.project(), Job: r.Job.Name, Run: r.Run, Fingerprint: f.Fingerprint, Tests: f.Tests, Files: slices.Concat(fix.Files, r.files(f)),
	}
	if len(c.Files) > 0 {
		if c.Domain = path.Dir(c.Files[0]); c.Domain == "." {
			c.Domain = c.Files[0]
		}
	}
	c, err := memory.Propose(r.Ledger, c)
	r.mention(err)
	return c.ID
}

// confirm vouches for the claim of the fix that made the check pass.
func (t *track) confirm() {
	for _, fix := range t.Fixes {
		if fix.Commit == t.Head && fix.Claim != "" {
			t.repair.mention(memory.Verify(t.repair.Ledger, fix.Claim))
		}
	}
}

// catalog passes on the claims that are now trusted.
func (r *repair) catalog(ctx context.Context) {
	where, err := memory.Commit(ctx, r.Ledger, r.Settings, proc.Run)
	if r.mention(err); where != "" {
		r.Say("walle: the root cause is now in " + where)
	}
}

func (r *repair) mention(err error) {
	if err != nil {
		r.Say("walle: memory: " + err.Error())
	}
}
