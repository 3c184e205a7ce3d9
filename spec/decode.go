package spec

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/spec/internal/document"
)

type node = document.Node

// A decoder gives meaning to the values of one recipe. Its methods take any
// node: an absent one yields zero, and one that failed the schema is not
// reported again.
type decoder struct {
	*recipe
	quiet bool // for the Settings' defaults, which were checked already and which jobs share
}

func (d decoder) fail(n *node, complaint, hint string) {
	if !n.Faulty && !d.quiet {
		d.report(n.Fault(strings.TrimSpace(n.Path()+complaint), hint))
	}
}

// reject reports an error that is worded as "cause; fix".
func (d decoder) reject(n *node, err error, otherwise string) {
	cause, fix := strings.TrimPrefix(err.Error(), n.Path()+" "), otherwise
	if i := strings.LastIndex(cause, "; "); i >= 0 {
		cause, fix = cause[:i], cause[i+2:]
	}
	d.fail(n, fmt.Sprintf(": %.300s", cause), fix)
}

// oneOf returns whichever of the keys a mapping has, or nil. It reports any others.
func (d decoder) oneOf(n *node, keys ...string) *node {
	var first *node
	for _, entry := range n.Entries() {
		switch {
		case !slices.Contains(keys, entry.Key):
		case first == nil:
			first = entry
		default:
			d.fail(entry, " cannot be used together with "+first.Key, "keep only one of "+strings.Join(keys, ", "))
		}
	}
	return first
}

// exactlyOne is like oneOf, but also reports a mapping with none of the keys.
func (d decoder) exactlyOne(n *node, keys ...string) *node {
	found := d.oneOf(n, keys...)
	if found == nil {
		d.fail(n, " needs one of "+strings.Join(keys, ", "), "add one of these keys")
	}
	return found
}

// onlyWith reports each of the keys that a mapping has, as meaningless without another.
func (d decoder) onlyWith(n *node, needed string, keys ...string) {
	for _, key := range keys {
		if stray := n.Get(key); stray != nil {
			d.fail(stray, " applies only with "+needed, "remove it")
		}
	}
}

// short returns the value of a mapping's main key, or the scalar that stands for it.
func short(n *node, key string) *node {
	if n.Is(document.Mapping) {
		return n.Get(key)
	}
	return n
}

// each decodes a list. The result is nil only if the list is absent.
func each[T any](n *node, decode func(*node) T) []T {
	if n == nil {
		return nil
	}
	values := make([]T, 0, len(n.Children))
	for _, item := range n.Items() {
		values = append(values, decode(item))
	}
	return values
}

// some is like each, for lists where empty and absent mean the same.
func some[T any](n *node, decode func(*node) T) []T {
	if len(n.Items()) == 0 {
		return nil
	}
	return each(n, decode)
}

// number returns the value of a node, or otherwise if it has none.
func number[T int | int64 | float64](n *node, otherwise T) T {
	if value, ok := n.Number(); ok {
		return T(value)
	}
	return otherwise
}

// text returns a value that must not be blank.
func (d decoder) text(n *node) string {
	if n != nil && strings.TrimSpace(n.Text()) == "" {
		d.fail(n, " is empty", "give it a value or remove it")
	}
	return n.Text()
}

// delay returns a duration that may be zero.
func (d decoder) delay(n *node) time.Duration {
	if n == nil || n.Text() == "0" {
		return 0
	}
	value, err := ParseDuration(n.Text())
	if err != nil {
		d.reject(n, err, "for example, 15m")
	}
	return value
}

// duration returns a duration that must be more than zero.
func (d decoder) duration(n *node) time.Duration {
	value := d.delay(n)
	if n != nil && value == 0 {
		d.fail(n, " must be more than zero", "give a number and a unit, such as 30s, 15m or 2h")
	}
	return value
}

func (d decoder) zone(n *node) string {
	if n == nil || strings.EqualFold(n.Text(), "local") {
		return ""
	}
	if _, err := cachedZone(d.text(n)); err != nil {
		d.reject(n, err, "")
		return ""
	}
	return n.Text()
}

// path returns an absolute path; a relative one starts at the recipe's folder.
func (d decoder) path(n *node) string {
	if n == nil {
		return ""
	}
	return absolute(filepath.Dir(d.file), d.expand(n, d.text(n)))
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// expand resolves a leading "~". It refuses the other forms that a shell
// would expand, which would otherwise pass for relative paths.
func (d decoder) expand(n *node, path string) string {
	d.stayInPack(n, path)
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			d.fail(n, ` starts with "~", but HOME is not set`, "set HOME, or write the path in full")
		}
		return strings.TrimSuffix(home, "/") + cmp.Or(path[1:], "/")
	case strings.HasPrefix(path, "~"), strings.HasPrefix(path, "$"):
		d.fail(n, fmt.Sprintf(" starts with %q, which only a shell expands", path[:1]),
			`write "~/" for your home folder, or the path in full`)
	}
	return path
}

// program returns a name to look up on PATH, or else an absolute path.
func (d decoder) program(n *node) string {
	if strings.Contains(n.Text(), "/") {
		return d.path(n)
	}
	return d.text(n)
}

func (d decoder) command(n *node) Command {
	if !n.Is(document.List) {
		return Command{Script: d.text(n)}
	}
	argv := some(n, (*node).Text)
	if len(argv) == 0 {
		return Command{}
	}
	if strings.HasPrefix(argv[0], "-") || len(argv) == 1 && strings.Contains(argv[0], " -") {
		d.fail(n, " is a list, but its first item is not a program",
			"put commas between the arguments, or add quotes around a shell command such as \"[ -f x ]\"")
	}
	argv[0] = d.expand(n, d.text(n.Children[0]))
	return Command{Argv: argv}
}

// url returns a URL with one of the schemes, or with any if none is given. A
// URL may be a secret, so a complaint never repeats it.
func (d decoder) url(n *node, schemes ...string) string {
	if n == nil {
		return ""
	}
	if len(schemes) == 0 {
		if strings.Index(n.Text(), "://") <= 0 {
			d.fail(n, " is not a URL", "write it as service://..., or name a variable in url_env")
		}
		return n.Text()
	}
	if u, err := url.Parse(n.Text()); err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) {
		d.fail(n, " is not an "+strings.Join(schemes, " or ")+" URL", "write it in full, such as https://example.com/path")
	}
	return n.Text()
}
