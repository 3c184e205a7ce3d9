package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// maxSends keeps a server that takes a claim and never answers from collecting copies of it.
const maxSends = 3

// A Runner is proc.Run, or something that leaves a command's streams alone and calls it.
type Runner = func(context.Context, proc.Command) (proc.Result, error)

// Commit brings the catalog up to date: each trusted claim goes to the server or
// to the file, and never to both. It says where the claims that it moved went, in
// words for a person, or "" if there were none. A server's failure is no error.
//
// A keeper runs one command at a time, so it must call this between commands.
func Commit(ctx context.Context, l *ledger.Ledger, s spec.Settings, run Runner) (where string, err error) {
	lease, err := hold(ctx, l, "memory/catalog", s.Memory.Crystalium.Timeout+time.Minute)
	if err != nil {
		return "", err
	}
	defer lease.Release()

	claims, _ := mended(l) // the second reading reports what is unreadable
	due := slices.DeleteFunc(claims, func(c Claim) bool { return !c.due() })
	// One that hung the server before must not use up the time of the others.
	slices.SortStableFunc(due, func(a, b Claim) int { return cmp.Compare(a.Filing.Sends, b.Filing.Sends) })
	places, err := fileAll(ctx, l, s, run, due)

	claims, readErr := List(l)
	return strings.Join(places, "; "), errors.Join(err, readErr, writeCatalog(CatalogPath(l, s), claims))
}

func (c Claim) due() bool {
	return c.State.Trusted() && (c.Filing.Place == "" || c.Filing.Status == unconfirmed && c.Filing.Sends < maxSends)
}

// Describe says where a claim went, given the path of the catalog's file.
func (f Filing) Describe(path string) string {
	switch {
	case f.Place == "":
		return ""
	case f.Place == File && f.Reason == "":
		return path
	case f.Place == File:
		return path + ", since CRYSTALIUM did not take it: " + f.Reason
	case f.Status == unconfirmed:
		return "CRYSTALIUM, unconfirmed: " + cmp.Or(f.Reason, "no answer was recorded")
	}
	return "CRYSTALIUM (" + strings.TrimSpace(f.Status+" "+f.ID) + ")"
}

func fileAll(ctx context.Context, l *ledger.Ledger, s spec.Settings, run Runner, due []Claim) (places []string, err error) {
	if len(due) == 0 {
		return nil, nil
	}
	server := connect(ctx, s, run)
	defer server.close()
	for _, c := range due {
		if ctx.Err() != nil { // being interrupted says nothing about the server
			return places, context.Cause(ctx)
		}
		filing, err := file(l, server, c.ID)
		if err != nil {
			return places, err
		}
		if place := filing.Describe(CatalogPath(l, s)); place != "" && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places, nil
}

// file settles where one claim goes. The record is written before the call, so
// that neither a crash nor a lost answer can let the claim into the file as well.
func file(l *ledger.Ledger, server *server, id string) (Filing, error) {
	ready := server.ready()
	c, err := refile(l, id, func(c *Claim) error {
		switch {
		case !c.due(): // it was rejected meanwhile
			return state.Unchanged
		case ready:
			c.Filing = Filing{Place: Crystalium, At: l.Clock.Now(), Sends: c.Filing.Sends + 1, Status: unconfirmed}
		case c.Filing.Place == "":
			c.Filing = Filing{Place: File, At: l.Clock.Now(), Reason: server.trouble}
		default:
			return state.Unchanged
		}
		return nil
	})
	if err != nil || !ready || !c.State.Trusted() {
		return c.Filing, err
	}
	filing := c.Filing.after(server.commit(c))
	_, err = refile(l, id, func(c *Claim) error {
		c.Filing = filing
		return nil
	})
	return filing, err
}

func (f Filing) after(r receipt) Filing {
	switch {
	case r.status != "":
		f.Status, f.ID = r.status, r.id
	case r.refused && f.Sends == 1: // a later refusal does not show that the first call was lost
		f = Filing{Place: File, At: f.At, Reason: r.reason}
	default:
		f.Reason = r.reason
	}
	return f
}

// refile edits a claim, unless it was pruned meanwhile.
func refile(l *ledger.Ledger, id string, edit func(*Claim) error) (result Claim, err error) {
	err = ledger.Update(l, key(id), func(c *Claim, exists bool) error {
		if !exists {
			return state.Unchanged
		}
		err := edit(c)
		result = *c
		return err
	})
	return result, err
}
