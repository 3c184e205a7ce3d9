// Package host compares host names and patterns. It must not resolve them.
package host

import (
	"net/netip"
	"strings"
)

// Loopback reports whether a host is this machine by its spelling alone.
func Loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return fold(host) == "localhost" || err == nil && addr.IsLoopback()
}

// Within reports whether parent allows every host that child does. Each is a
// host, or "*.domain" for all that are under the domain but not the domain itself.
func Within(child, parent string) bool {
	child, parent = fold(child), fold(parent)
	if child == parent {
		return child != ""
	}
	domain, wild := strings.CutPrefix(parent, "*.")
	labels, under := strings.CutSuffix(child, "."+domain)
	if !wild || !under {
		return false
	}
	for label := range strings.SplitSeq(strings.TrimPrefix(labels, "*."), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			return false
		}
	}
	return true
}

// fold lowers only ASCII, since Unicode's rules would make two names one.
func fold(host string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, strings.TrimSuffix(host, "."))
}
