package ledger

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

const membershipKey = "fleet"

// A Membership is this host's place in a fleet. It, and not the Settings, says which
// store is in force, so that a host whose checkout is old or broken never runs
// a job by its own files.
type Membership struct {
	spec.Fleet
	EnvFile string `json:"env_file,omitempty"`
	Host    string `json:"host"`
	ID      string `json:"id"` // tells apart two hosts with one name

	Problem error `json:"-"` // why it cannot be used
}

// ErrNotJoined means that the Settings name a fleet, and this host has state of its own.
var ErrNotJoined = errors.New("the Settings name a fleet, but this host's jobs have state in its own files, so nothing starts\n" +
	"  hint: run `walle fleet push` on the first host, and `walle fleet join` on any other; after a pull, take `fleet` out of the Settings")

// WhyNotJoined narrows ErrNotJoined to the one step that applies, if etcd can say which.
func (l *Ledger) WhyNotJoined(s spec.Settings) error {
	m, err := l.In(l.Membership(s)).Move()
	switch {
	case err != nil:
		return ErrNotJoined
	case m.Stage == Pulled && m.Host == l.Here:
		return errors.New("this host has pulled the fleet's state, but the Settings still name the fleet, so nothing starts\n" +
			"  hint: take `fleet` out of the Settings")
	}
	return cmp.Or(m.Err(), errors.New("the Settings name a fleet that this host has not joined, so nothing starts\n"+
		"  hint: run `walle fleet join`, which sets this host's own state aside"))
}

// shares reports whether a record, a folder or a lease belongs to the whole fleet.
// Seats, one-off recipes, logs, the gate's learning and all else stay with their host.
func shares(name string) bool {
	switch parts := strings.Split(name, "/"); parts[0] {
	case "runs":
		return len(parts) < 4 || len(parts) == 4 && slices.Contains([]string{startFile, resultFile, reviewFile, lateFile}, parts[3])
	case "job", "lock", "history", "watch", "channel", "route": // leases
		return true
	default:
		return slices.Contains(sharedRecords(), parts[0])
	}
}

func sharedRecords() []string {
	return []string{
		JobsFolder, journalFolder, inboxFolder, outboxFolder, deadFolder, systemKey, hostsFolder, moveKey,
		"runs", "accepted", "events", "pools", "routes", "memory", "verifications", "live",
	}
}

// hostName is WALLE_HOST, or else the machine's name up to its first dot, as a name in a recipe is spelt.
func hostName(machine string) string {
	short, _, _ := strings.Cut(cmp.Or(os.Getenv("WALLE_HOST"), machine), ".")
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(short))
}

// Current returns the ledger as its folder's membership now has it.
func (l *Ledger) Current() *Ledger {
	own := *l
	own.Store, own.Fleet, own.roster = state.Open(l.Store.Dir()), nil, nil
	m, err := state.Get[Membership](own.Store, membershipKey)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTDIR) {
		return &own
	} else if err != nil {
		m = Membership{Host: l.Here, Problem: fmt.Errorf("%w\n  hint: run `walle fleet join`", err)}
	}
	return own.In(m)
}

// In returns the ledger of a fleet, without joining it.
func (l *Ledger) In(m Membership) *Ledger {
	own := *l
	if len(m.Endpoints) == 0 { // an address at which nothing answers, so that every use fails
		m.Endpoints, m.Problem = []string{"http://"}, cmp.Or(m.Problem, errors.New("the Settings name a fleet but are invalid, so nothing starts\n  hint: walle validate"))
	}
	c := connect(l.Store.Dir(), m)
	m.Problem = cmp.Or(m.Problem, c.problem)
	own.Store, own.Fleet, own.Host, own.Here, own.roster = c.store, &m, m.Host, m.Host, &roster{}
	return &own
}

// Membership returns this host's place in the fleet that Settings name.
func (l *Ledger) Membership(s spec.Settings) Membership {
	m := Membership{Fleet: *s.Fleet, EnvFile: s.EnvFile, Host: l.Here, ID: rand.Text()}
	if m.Labels = nil; l.Fleet != nil {
		m.ID = l.Fleet.ID
	}
	return m
}

// Follow returns the ledger that Settings call for, which is l unless they name a
// fleet that it is not in, or not in that way. A host with no state of its own joins by itself.
func (l *Ledger) Follow(s spec.Settings) (*Ledger, error) {
	if s.Fleet == nil || l.Fleet != nil && len(s.Fleet.Endpoints) == 0 {
		return l, nil
	}
	m := l.Membership(s)
	switch {
	case l.Fleet == nil:
		if names, err := l.Names(); err != nil || len(names) > 0 {
			return l, cmp.Or(err, ErrNotJoined)
		}
	case m.Prefix != l.Fleet.Prefix && l.Fleet.Problem == nil:
		return l, fmt.Errorf("the fleet's prefix was %q and is now %q, which has none of its state, so nothing starts\n"+
			"  hint: change it back, or move the state with `walle fleet pull` and `walle fleet push`", l.Fleet.Prefix, m.Prefix)
	case sameJSON(m, *l.Fleet):
		return l, nil
	}
	if len(m.Endpoints) == 0 {
		return l, l.In(m).Fleet.Problem
	}
	return l.Join(m)
}

// Join makes this host a member. Racing ticks end up with the same membership.
func (l *Ledger) Join(m Membership) (*Ledger, error) {
	err := state.Update(state.Open(l.Store.Dir()), membershipKey, func(stored *Membership, _ bool) error {
		m.ID = cmp.Or(stored.ID, m.ID)
		*stored = m
		return nil
	})
	if err != nil {
		return l, err
	}
	return l.In(m), nil
}

// Leave goes back to the host's own files, as they are.
func (l *Ledger) Leave() (*Ledger, error) {
	err := l.Store.Delete(membershipKey)
	return l.Current(), err
}

// A connection is a fleet's store. A process that opens its ledger again and again keeps one.
type connection struct {
	store   *state.Store
	problem error
}

var connections sync.Map

func connect(dir string, m Membership) connection {
	config, _ := json.Marshal(m) // a Membership always encodes
	key := dir + string(config) + fmt.Sprint(state.Stamp(m.EnvFile), state.Stamp(m.CAFile), state.Stamp(m.CertFile), state.Stamp(m.KeyFile))
	if known, ok := connections.Load(key); ok {
		return known.(connection)
	}
	security, tlsErr := m.tls()
	password, passwordErr := m.password()
	known, _ := connections.LoadOrStore(key, connection{state.OpenEtcd(dir, state.Etcd{
		Endpoints: m.Endpoints, Prefix: m.Prefix, TLS: security, User: m.User, Password: password, LeaseTTL: m.LeaseTTL, Shares: shares,
	}), errors.Join(tlsErr, passwordErr)})
	return known.(connection)
}

// tls trusts nobody if the authority cannot be read.
func (m Membership) tls() (*tls.Config, error) {
	c := &tls.Config{MinVersion: tls.VersionTLS12}
	if m.CAFile != "" {
		text, err := os.ReadFile(m.CAFile)
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(text) {
			return c, fmt.Errorf("fleet.ca_file: %w", cmp.Or(err, errors.New(m.CAFile+" holds no PEM certificate")))
		}
	}
	if m.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(m.CertFile, m.KeyFile)
		if err != nil {
			return c, fmt.Errorf("fleet.cert_file and key_file: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

func (m Membership) password() (string, error) {
	if m.PasswordEnv == "" {
		return "", nil
	}
	if password := environ.Load(m.EnvFile).Get(m.PasswordEnv); password != "" {
		return password, nil
	}
	return "", fmt.Errorf("fleet.password_env: the variable %s is not set\n  hint: put it in the Settings' env_file, since cron has none of your shell's", m.PasswordEnv)
}
