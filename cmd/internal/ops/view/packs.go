package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/cmd/internal/setup/signature"
	"github.com/walle/walle/spec"
)

// Packs is the installed packs, and the publishers who are trusted.
type Packs struct {
	Packs       []Pack   `json:"packs"`
	TrustedKeys []string `json:"trusted_keys"`
}

// A Pack is one pack. Who signed it and which of its jobs may run are separate facts.
type Pack struct {
	Name      string    `json:"name"`
	Source    *string   `json:"source"`
	Ref       *string   `json:"ref"`
	Commit    *string   `json:"commit"`
	Digest    *string   `json:"digest"` // as pinned
	Intact    bool      `json:"intact"` // its files are the pinned ones
	Problem   *string   `json:"problem"`
	Publisher Publisher `json:"publisher"`
	Jobs      []PackJob `json:"jobs"`
}

// A Publisher is whoever signed a pack.
type Publisher struct {
	Trust string  `json:"trust"` // trusted, untrusted, unsigned, or unverified when that cannot be told
	Key   *string `json:"key"`
	KeyID *string `json:"key_id"`
}

// A PackJob is a job of an installed pack.
type PackJob struct {
	Name     string `json:"name"`
	Accepted bool   `json:"accepted"`
}

// PacksOf returns every pack, even beside an error.
func PacksOf(s *site.Site) (Packs, error) {
	all, err := pack.All(s.Set.Dir)
	keyring, keysErr := pack.Trusted(s.Ledger)
	v := Packs{Packs: []Pack{}, TrustedKeys: List(keyring.Keys)}
	for _, p := range all {
		v.Packs = append(v.Packs, PackOf(s, p))
	}
	return v, errors.Join(err, keysErr)
}

// PackOf returns one pack.
func PackOf(s *site.Site, p pack.Pack) Pack {
	pin, _ := p.Pin() // Verify says what is wrong with it
	v := Pack{
		Name: p.Name(), Source: Maybe(pin.Source), Ref: Maybe(pin.Ref), Commit: Maybe(pin.Commit), Digest: Maybe(pin.Digest),
		Publisher: Publisher{Trust: "unverified"}, Jobs: []PackJob{},
	}
	if key, err := p.Verify(); err == nil {
		v.Intact, v.Publisher = true, PublisherOf(s, key)
	} else {
		v.Problem = Maybe(err.Error())
	}
	for _, j := range p.Jobs(s.Set) {
		name, _ := job.SplitInstance(j.Name) // every host's instance has the one acceptance
		v.Jobs = append(v.Jobs, PackJob{name, len(j.Problems) == 0 && ProposalOf(s, j).Accepted})
	}
	v.Jobs = slices.Compact(v.Jobs)
	return v
}

// PublisherOf returns how far a key is trusted. A nil key stands for no signature.
func PublisherOf(s *site.Site, key *signature.Key) Publisher {
	if key == nil {
		return Publisher{Trust: "unsigned"}
	}
	v := Publisher{"untrusted", Maybe(key.String()), Maybe(key.ID())}
	if keyring, err := pack.Trusted(s.Ledger); err != nil {
		v.Trust = "unverified"
	} else if keyring.Has(*key) {
		v.Trust = "trusted"
	}
	return v
}

// String gives the trust, and the key's id if there is one.
func (p Publisher) String() string { return strings.TrimSpace(p.Trust + " " + Or(p.KeyID)) }

// Approval says how many of the pack's jobs may run.
func (p Pack) Approval() string {
	accepted := 0
	for _, j := range p.Jobs {
		if j.Accepted {
			accepted++
		}
	}
	return fmt.Sprintf("%d of %d", accepted, len(p.Jobs))
}

// packNote tells whoever is accepting a pack's job whose code it is.
func packNote(s *site.Site, j *spec.Job) string {
	p := pack.Pack(j.Pack)
	key, err := p.Verify()
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return "It cannot be accepted, because " + cause + "."
	}
	return fmt.Sprintf("It is from the pack %s (publisher: %s), whose commands can read all that you can, and use the network.", p.Name(), PublisherOf(s, key))
}

// A PackReview is what adding or updating a pack would install.
type PackReview struct {
	Name      string        `json:"name"`
	Source    string        `json:"source"`
	Ref       *string       `json:"ref"`
	Commit    *string       `json:"commit"`
	Digest    string        `json:"digest"`
	Publisher Publisher     `json:"publisher"`
	Files     []pack.Change `json:"files"`
	Jobs      []OfferedJob  `json:"jobs"`
	Installed bool          `json:"installed"`
}

// An OfferedJob is when a pack's job would start, and what it would do.
type OfferedJob struct {
	Name  string `json:"name"`
	Terms []Term `json:"terms"`
}

// PackReviewOf returns the view of a fetched pack. The rest of each job's terms are for accept to show.
func PackReviewOf(s *site.Site, r *pack.Review) PackReview {
	v := PackReview{
		Name: r.Pack.Name(), Source: r.Pin.Source, Ref: Maybe(r.Pin.Ref), Commit: Maybe(r.Pin.Commit), Digest: r.Pin.Digest,
		Publisher: PublisherOf(s, r.Signer), Files: List(r.Files), Jobs: []OfferedJob{}, Installed: r.Current(),
	}
	for _, j := range r.Jobs {
		offered := OfferedJob{Name: j.Name, Terms: []Term{}}
		for _, t := range authority.Terms(j, nil, func(text string) string { return text }) {
			if isGist(t.Name) {
				offered.Terms = append(offered.Terms, Term{t.Section, t.Name, strings.ReplaceAll(t.Shown, j.Pack, r.Pack.Dir())})
			}
		}
		v.Jobs = append(v.Jobs, offered)
	}
	return v
}

func isGist(term string) bool {
	switch term[strings.LastIndex(term, " ")+1:] {
	case "schedule", "after", "trigger", "when", "requires.check", "run", "prompt", "models":
		return true
	}
	return strings.Contains(term, "proof ")
}
