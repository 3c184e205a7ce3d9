package spec

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/walle/walle/internal/host"
)

// settingsInForce decodes the folder's Settings, and falls back if they are invalid.
func settingsInForce(recipes []*recipe, fallback *Settings) Settings {
	builtIn := Settings{MaxParallel: 16, Retention: Retention{Runs: 100}}
	s, valid := builtIn, true
	var first *recipe
	for _, r := range recipes {
		if !r.unread {
			s = decoder{recipe: r}.settings(builtIn)
			if first == nil {
				first = r
			} else {
				r.report(r.root.Fault(fmt.Sprintf("Settings are defined twice: at %s and at %s", first.place(), r.place()),
					"merge them into one document"))
			}
		}
		valid = valid && len(r.problems) == 0
	}
	switch {
	case fallback == nil && !valid:
		if slices.ContainsFunc(recipes, func(r *recipe) bool { return r.root.Get("fleet") != nil }) {
			builtIn.Fleet = &Fleet{} // or this host would run by itself what the others are running
		}
		return builtIn
	case fallback == nil:
		return s
	case !valid:
		return *fallback
	}
	s.PolicyFile = fallback.PolicyFile
	return s
}

func (d decoder) settings(builtIn Settings) Settings {
	s := Settings{
		File:        d.file,
		MaxParallel: number(d.root.Get("max_parallel"), builtIn.MaxParallel),
		Timezone:    d.zone(d.root.Get("timezone")),
		Retention:   Retention{Runs: number(short(d.root.Get("retention"), "runs"), builtIn.Retention.Runs)},
		EnvFile:     d.path(d.root.Get("env_file")),
		Heartbeat:   d.address(d.root.Get("heartbeat"), "http", "https"),
		Memory:      d.memory(d.root.Get("memory")),
		Update:      d.update(d.root.Get("update")),
		Fleet:       d.fleet(d.root.Get("fleet")),

		StrictRouting: d.root.Get("routing").Text() == "strict",
		ProtectedMCP:  some(d.root.Get("protected_mcp_servers"), d.text),
	}
	for _, n := range d.root.Get("channels").Entries() {
		if s.Channels == nil {
			s.Channels = make(map[string]Channel)
		}
		s.Channels[n.Key] = d.channel(n)
	}
	s.Defaults = d.defaults(d.root.Get("defaults"), s)
	return s
}

// defaults checks the keys on a job of their own, and returns them as text.
func (d decoder) defaults(n *node, s Settings) string {
	if len(n.Entries()) == 0 {
		return ""
	}
	j := &draft{Job: Job{Kind: kindAutomation}}
	for _, entry := range n.Entries() {
		d.apply(j, entry)
	}
	d.checkChannels(n.Get("notify"), s)
	if j.RetryOnFailure > 0 && j.IfInterrupted.needsPerson() {
		d.failRetries(n.Get("retry_on_failure"), j.IfInterrupted)
	}
	text, err := n.YAML()
	if err != nil {
		d.reject(n, err, "use plain text for every key and value")
	}
	return text
}

func (d decoder) address(n *node, schemes ...string) Address {
	if n == nil {
		return Address{}
	}
	if n.Text() == "" {
		d.exactlyOne(n, "url", "url_env")
	}
	return Address{URL: d.url(short(n, "url"), schemes...), URLEnv: n.Get("url_env").Text()}
}

func (d decoder) memory(n *node) Memory {
	return Memory{Catalog: d.path(n.Get("catalog")), Crystalium: d.crystalium(n.Get("crystalium"))}
}

func (d decoder) crystalium(n *node) Crystalium {
	if n == nil {
		return Crystalium{}
	}
	c := Crystalium{Timeout: cmp.Or(d.duration(n.Get("timeout")), 30*time.Second)}
	switch way := d.exactlyOne(n, "url", "url_env", "command"); {
	case way == nil:
	case way.Key == "command":
		c.Command = d.command(way)
	default:
		c.Address = Address{URL: d.url(n.Get("url"), "http", "https"), URLEnv: n.Get("url_env").Text()}
	}
	return c
}

func (d decoder) update(n *node) Update {
	u := Update{
		Feed:       d.url(n.Get("feed"), "http", "https"),
		PublicKey:  n.Get("public_key").Text(),
		Beta:       n.Get("channel").Text() == "beta",
		CheckDaily: n.Get("check_daily").True(),
	}
	if feed, err := url.Parse(u.Feed); err == nil && feed.Scheme == "http" && feed.Hostname() != "" && !host.Loopback(feed.Hostname()) {
		d.fail(n.Get("feed"), " is plain http, which is only for this machine", "use https")
	}
	// A minisign key is "Ed", an id of 8 bytes and 32 bytes of Ed25519.
	if key, err := base64.StdEncoding.DecodeString(u.PublicKey); n.Get("public_key") != nil && (err != nil || len(key) != 42 || string(key[:2]) != "Ed") {
		d.fail(n.Get("public_key"), " is not a minisign public key", "copy the line of the .pub file that starts with RW")
	}
	return u
}

func (d decoder) channel(n *node) Channel {
	switch way := d.exactlyOne(n, "url", "url_env", "command", "webhook"); {
	case way == nil:
		return Channel{}
	case way.Key == "command":
		return Channel{Command: d.command(way)}
	case way.Key == "webhook":
		return Channel{Webhook: d.signedWebhook(way)}
	}
	return Channel{Address: d.address(n)}
}

func (d decoder) signedWebhook(n *node) *SignedWebhook {
	w := &SignedWebhook{
		Address:      d.address(n, "https"),
		SecretEnv:    n.Get("secret_env").Text(),
		AllowPrivate: n.Get("allow_private").True(),
	}
	if u, err := url.Parse(w.URL); err == nil && u.User != nil {
		d.fail(short(n, "url"), " holds a user name or password", "remove them; the signature authenticates each alert")
	}
	return w
}
