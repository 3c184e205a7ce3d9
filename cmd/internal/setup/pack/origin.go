package pack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/bundle"
	"github.com/walle/walle/internal/name"
)

// An Origin is where a pack comes from.
type Origin struct {
	Source string `json:"source"`        // an absolute path, or a git URL
	Ref    string `json:"ref,omitempty"` // a branch or a tag of the URL
}

// protocols leaves out git's transports that run a command which the URL names.
const protocols = "https:http:ssh:git:file"

// ParseOrigin reads a folder or a git URL as a person typed it.
func ParseOrigin(source, ref string) (o Origin, err error) {
	host, _, hasColon := strings.Cut(source, ":")
	if _, missing := os.Stat(source); missing == nil || !hasColon || strings.Contains(host, "/") {
		source, err = filepath.Abs(source)
	}
	o = Origin{source, ref}
	return o, errors.Join(err, o.check())
}

func (o Origin) isFolder() bool { return filepath.IsAbs(o.Source) }

func (o Origin) check() error {
	odd := func(text string) bool {
		return strings.HasPrefix(text, "-") || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	}
	u, err := url.Parse(o.Source)
	switch hasScheme := strings.Contains(o.Source, "://"); {
	case odd(o.Ref):
		return fmt.Errorf("%q is not a ref\n  hint: name a branch or a tag", o.Ref)
	case o.isFolder() && o.Ref != "":
		return fmt.Errorf("a folder is taken as it is, and has no ref\n  hint: for a commit of it, give file://%s", o.Source)
	case o.isFolder():
	case odd(o.Source), !strings.Contains(o.Source, ":"), strings.Contains(o.Source, "@-"),
		!hasScheme && strings.Contains(o.Source, "::"),
		hasScheme && (err != nil || odd(u.Host) || !slices.Contains(strings.Split(protocols, ":"), u.Scheme)):
		return errors.New("that is neither a folder nor a git URL\n  hint: write it like https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or file:///PATH")
	case hasScheme && hasSecret(u):
		return errors.New("the URL holds a login, which would be written to your recipe folder\n  hint: use ssh, or one of git's credential helpers")
	}
	return nil
}

// hasSecret counts a lone user name over HTTP, which is how tokens are often given.
func hasSecret(u *url.URL) bool {
	_, hasPassword := u.User.Password()
	return hasPassword || u.User != nil && u.Scheme != "ssh"
}

// Name returns the name that the pack gets unless it is given another.
func (o Origin) Name() string {
	last := path.Base(strings.ReplaceAll(strings.ToLower(o.Source), ":", "/"))
	return strings.Trim(name.Fold(strings.ReplaceAll(strings.TrimSuffix(last, ".git"), "_", " ")), "-")
}

// fetch checks the Origin again, since it may come from a pin that was edited.
func (o Origin) fetch(ctx context.Context) (files bundle.Bundle, commit string, err error) {
	if err := o.check(); err != nil {
		return nil, "", err
	}
	if o.isFolder() {
		if files, err = bundle.ReadSource(o.Source); errors.Is(err, fs.ErrNotExist) {
			err = errors.New("there is no such folder\n  hint: a git URL starts with its scheme, such as https://")
		}
	} else {
		files, commit, err = o.clone(ctx)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot take a pack from %s: %w", o.Source, err)
	}
	return files, commit, nil
}
