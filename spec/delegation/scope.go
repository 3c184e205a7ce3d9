// Package delegation hands part of a task's authority to a child task, in a
// signed token that serves one audience, expires and can be used once.
//
// It compares authority and must not enforce it: it touches no disk, network or
// clock, and what a child spends is for the caller to count against its parent.
package delegation

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/internal/host"
	"github.com/walle/walle/internal/toolrule"
	"github.com/walle/walle/spec/internal/tool"
)

// ErrWider means that a scope holds authority that its parent may not.
var ErrWider = errors.New("the scope is wider than its parent's")

// A Scope is the authority of a task. But for Tools, a zero field grants nothing.
type Scope struct {
	Tools   []string `json:"tools"`   // rules in Claude Code's syntax; nil is every tool, and empty is none
	Paths   []string `json:"paths"`   // absolute, each with all that is under it
	Network []string `json:"network"` // each a host, or "*.domain" for the hosts under a domain
	Tokens  int64    `json:"tokens"`
	CostUSD float64  `json:"cost_usd"`
}

// Within returns nil if parent has all the authority that s has. Otherwise the
// error wraps ErrWider, and names the first that is wider or in doubt.
//
// Paths are compared as cleaned text, so resolve symbolic links beforehand.
func (s Scope) Within(parent Scope) error {
	if parent.Tools != nil {
		if s.Tools == nil {
			return fmt.Errorf("%w: it asks for every tool, and the parent has only %q", ErrWider, parent.Tools)
		}
		if err := covered("tool", s.Tools, parent.Tools, toolWithin); err != nil {
			return err
		}
	}
	if err := covered("path", s.Paths, parent.Paths, pathWithin); err != nil {
		return err
	}
	if err := covered("host", s.Network, parent.Network, host.Within); err != nil {
		return err
	}
	if err := bounded("tokens", s.Tokens, parent.Tokens); err != nil {
		return err
	}
	return bounded("US dollars", s.CostUSD, parent.CostUSD)
}

func covered(noun string, asked, held []string, within func(child, parent string) bool) error {
	for _, child := range asked {
		if !slices.ContainsFunc(held, func(parent string) bool { return within(child, parent) }) {
			return fmt.Errorf("%w: the %s %q is not within %q", ErrWider, noun, child, held)
		}
	}
	return nil
}

func bounded[T int64 | float64](unit string, asked, held T) error {
	if 0 <= asked && asked <= held { // false if either is NaN
		return nil
	}
	return fmt.Errorf("%w: it asks for %v %s, and may have from 0 to %v", ErrWider, asked, unit, held)
}

func toolWithin(child, parent string) bool {
	inner, err := toolrule.Parse(child)
	outer, parentErr := toolrule.Parse(parent)
	return err == nil && parentErr == nil && tool.Within(inner, outer)
}

func pathWithin(child, parent string) bool {
	if !filepath.IsAbs(child) || !filepath.IsAbs(parent) {
		return false
	}
	return strings.HasPrefix(filepath.Clean(child)+"/", strings.TrimSuffix(filepath.Clean(parent), "/")+"/")
}
