package web

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
)

const (
	loginsKey = "web/logins"
	serverKey = "web/server"

	linkLife    = time.Hour
	tokenLife   = 24 * time.Hour
	sessionLife = 30 * 24 * time.Hour
	maxPasses   = 100 // of each kind that expires
)

// A passKind is a way to get in.
type passKind string

const (
	linkPass    passKind = "link"
	sessionPass passKind = "session"
	tokenPass   passKind = "token"
)

// A pass holds only digests, since a confined job can read the state folder.
type pass struct {
	Kind    passKind  `json:"kind"`
	Digest  string    `json:"digest"`
	Key     string    `json:"key,omitempty"`    // of a session's second secret
	Name    string    `json:"name,omitempty"`   // of a token that does not expire
	Expires time.Time `json:"expires,omitzero"` // by the real clock, whatever --now says
}

func (p pass) expired() bool { return !p.Expires.IsZero() && time.Now().After(p.Expires) }

func (p pass) is(kind passKind, secret string) bool {
	return p.Kind == kind && p.Digest == digest(secret) && !p.expired()
}

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

type passes struct {
	Passes []pass `json:"passes"` // oldest first
}

// add drops the oldest pass that is like p, if there are too many.
func (all *passes) add(p pass) {
	all.Passes = slices.DeleteFunc(all.Passes, func(old pass) bool { return old.expired() || p.Name != "" && old.Name == p.Name })
	var alike []int
	for i, old := range all.Passes {
		if old.Kind == p.Kind && old.Name == p.Name {
			alike = append(alike, i)
		}
	}
	if len(alike) >= maxPasses {
		all.Passes = slices.Delete(all.Passes, alike[0], alike[0]+1)
	}
	all.Passes = append(all.Passes, p)
}

// Logins are the links, sessions and tokens of one state folder.
type Logins struct{ store *state.Store }

// LoginsOf returns the logins of a state folder.
func LoginsOf(dir string) Logins { return Logins{state.Open(dir)} }

// update starts afresh from a record that cannot be read, which logs everyone out.
func (l Logins) update(change func(*passes) error) error {
	if _, err := state.SetAside[passes](l.store, loginsKey, nil); err != nil {
		return err
	}
	return state.Update(l.store, loginsKey, func(all *passes, _ bool) error { return change(all) })
}

func (l Logins) issue(p pass) (secret string, err error) {
	secret = rand.Text()
	p.Digest = digest(secret)
	return secret, l.update(func(all *passes) error {
		all.add(p)
		return nil
	})
}

func (l Logins) find(kind passKind, secret string) (pass, bool) {
	all, _ := state.Get[passes](l.store, loginsKey) // what cannot be read lets nobody in
	if i := slices.IndexFunc(all.Passes, func(p pass) bool { return p.is(kind, secret) }); i >= 0 {
		return all.Passes[i], true
	}
	return pass{}, false
}

// A Token lets a program into the API.
type Token struct {
	Token     string    `json:"token"`
	Name      *string   `json:"name"`
	ExpiresAt view.Time `json:"expires_at"` // null if it has a name
}

// A Link logs a browser in, once.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt view.Time `json:"expires_at"`
}

// Token returns a new bearer token. One with a name replaces the last of that name, and does not expire.
func (l Logins) Token(name string) (Token, error) {
	p := pass{Kind: tokenPass, Name: name}
	if name == "" {
		p.Expires = time.Now().Add(tokenLife)
	}
	secret, err := l.issue(p)
	return Token{secret, view.Maybe(name), view.Time{Time: p.Expires}}, err
}

// Link returns a new link into the server that is running.
func (l Logins) Link() (Link, error) {
	ad, err := state.Get[advert](l.store, serverKey)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !proc.Identity(ad.Process).Alive() {
		err = errors.New("no server is running for these recipes\n  hint: start one with `walle web`")
	}
	if err != nil {
		return Link{}, err
	}
	return l.link(ad.URL)
}

func (l Logins) link(base string) (Link, error) {
	p := pass{Kind: linkPass, Expires: time.Now().Add(linkLife)}
	code, err := l.issue(p)
	return Link{base + "/login?code=" + code, view.Time{Time: p.Expires}}, err
}

var errSpent = errors.New("the link has been used, or has expired")

// redeem exchanges a link's code for a session's two secrets.
func (l Logins) redeem(code string) (cookie, key string, err error) {
	if _, found := l.find(linkPass, code); !found { // so that a stranger takes no lock
		return "", "", errSpent
	}
	cookie, key = rand.Text(), rand.Text()
	return cookie, key, l.update(func(all *passes) error {
		if !all.remove(linkPass, code) {
			return errSpent
		}
		all.add(pass{Kind: sessionPass, Digest: digest(cookie), Key: digest(key), Expires: time.Now().Add(sessionLife)})
		return nil
	})
}

func (all *passes) remove(kind passKind, secret string) (found bool) {
	before := len(all.Passes)
	all.Passes = slices.DeleteFunc(all.Passes, func(p pass) bool { return p.is(kind, secret) })
	return len(all.Passes) < before
}

func (l Logins) revoke(kind passKind, secret string) error {
	return l.update(func(all *passes) error {
		all.remove(kind, secret)
		return nil
	})
}

// RevokeAll ends every link, session and token.
func (l Logins) RevokeAll() error {
	return l.update(func(all *passes) error {
		all.Passes = []pass{}
		return nil
	})
}

// An advert says where the latest server is.
type advert struct {
	URL     string      `json:"url"`
	Process run.Process `json:"process"`
}

func advertise(store *state.Store, url string) error {
	if err := state.Draft(store, serverKey, advert{url, run.Process(proc.Self())}); err != nil {
		return fmt.Errorf("cannot record where the server is: %w", err)
	}
	return nil
}
