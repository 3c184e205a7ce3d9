package spec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/spec/internal/document"
)

func (d decoder) fleet(n *node) *Fleet {
	if n == nil {
		return nil
	}
	f := &Fleet{
		Prefix: cmp.Or(d.text(n.Get("prefix")), "walle"), LeaseTTL: cmp.Or(d.duration(n.Get("lease_ttl")), 30*time.Second),
		CAFile: d.path(n.Get("ca_file")), CertFile: d.path(n.Get("cert_file")), KeyFile: d.path(n.Get("key_file")),
		User: d.text(n.Get("user")), PasswordEnv: n.Get("password_env").Text(),
	}
	f.Endpoints = some(n.Get("endpoints"), func(n *node) string { return d.endpoint(n, f.CAFile+f.CertFile != "") })
	if f.LeaseTTL < 3*time.Second {
		d.fail(n.Get("lease_ttl"), " is too short to outlast an election in etcd", "give at least 3s; the default is 30s")
	}
	for _, pair := range [][2]string{{"cert_file", "key_file"}, {"user", "password_env"}} {
		for i, key := range pair {
			if n.Get(pair[1-i]) == nil {
				d.onlyWith(n, pair[1-i], key)
			}
		}
	}
	for _, label := range n.Get("labels").Entries() {
		if f.Labels == nil {
			f.Labels = map[string][]string{}
		}
		f.Labels[label.Key] = each(label, (*node).Text)
	}
	return f
}

// endpoint takes host:port as etcdctl does, and gives it a scheme.
func (d decoder) endpoint(n *node, secured bool) string {
	text := strings.TrimSuffix(n.Text(), "/")
	if !strings.Contains(text, "://") {
		text = map[bool]string{false: "http://", true: "https://"}[secured] + text
	}
	switch u, err := url.Parse(text); {
	case err != nil || u.Hostname() == "" || u.Port() == "" || u.Scheme != "http" && u.Scheme != "https" || u.Scheme+"://"+u.Host != text:
		d.fail(n, " holds something other than an address with a port", "write one to an item, such as https://etcd1:2379")
	case secured && u.Scheme == "http":
		d.fail(n, ": "+document.Quote(text)+" would not use the certificates", "write https")
	}
	return text
}

// hosts sets where a job runs, with each label as the hosts that have it.
func (d decoder) hosts(j *draft, n *node) {
	j.Hosts, j.EachHost = nil, false
	for _, item := range n.Items() {
		if labelled, ok := j.labels[item.Text()]; ok {
			j.Hosts = append(j.Hosts, labelled...)
		} else if item.Text() == "each" {
			j.EachHost = true
		} else {
			j.Hosts = append(j.Hosts, item.Text())
		}
	}
	slices.Sort(j.Hosts)
	j.Hosts = slices.Compact(j.Hosts)
}
