package channel

import (
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
)

// Masker hides the known secrets, as they were when the file was read.
func (e Env) Masker() *mask.Masker { return e.masker(spec.Channel{}) }

func (e Env) masker(c spec.Channel, more ...string) *mask.Masker {
	return mask.New(slices.Concat(secrets.OfSettings(e.settings, e.file), secrets.OfChannel(c, e.file), more))
}

var anyURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w+]+://[^\s"]*`) })

// conceal rewrites an error as one bounded line with no secret. Libraries and
// servers quote URLs that they derived, so every URL goes, and even a part of
// the channel's own that is a plain word.
func (e Env) conceal(c spec.Channel, err error) error {
	if err == nil || !c.Command.IsZero() { // a command's output was masked on its way in
		return err
	}
	var parts []string
	if c.Webhook == nil { // whose errors quote no path
		parts = slices.DeleteFunc(secrets.URLParts(e.file.URL(c.Address)), func(s string) bool { return len(s) < 4 })
	}
	text := e.masker(c, parts...).String(anyURL().ReplaceAllString(err.Error(), "***"))
	return errors.New(oneLine(text, 500))
}
