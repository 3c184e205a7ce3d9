package channel

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/spec"
)

// minSecret keeps a value such as "1" or "true" from shredding the text that it is masked in.
const minSecret = 6

// Secrets returns every value to mask: the file's secret-named values, those
// that a channel, the heartbeat or memory uses, their URLs and the tokens inside them.
func (e Env) Secrets() []string {
	secrets := append(mask.Secrets(e.fileEntries(), nil), urlSecrets(e.rawURL(e.settings.Heartbeat))...)
	secrets = append(secrets, urlSecrets(e.rawURL(e.settings.Memory.Crystalium.Address))...)
	for _, c := range e.settings.Channels {
		secrets = append(secrets, e.secretsOf(c)...)
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return s == "" })
}

func (e Env) secretsOf(c spec.Channel) []string {
	if c.Webhook != nil {
		secret := e.get(c.Webhook.SecretEnv)
		return append(urlSecrets(e.rawURL(c.Webhook.Address)), secret, strings.TrimPrefix(secret, "whsec_"))
	}
	if c.Command.IsZero() {
		return urlSecrets(e.rawURL(c.Address))
	}
	// A command gets the whole file, and may be a script that cannot be seen into,
	// so any URL there may be its channel.
	var secrets []string
	words := strings.FieldsFunc(c.Command.String(), func(r rune) bool { return r != '_' && !isAlphanumeric(r) })
	for name, value := range e.file {
		if strings.Contains(value, "://") || len(value) >= minSecret && slices.Contains(words, name) {
			secrets = append(secrets, urlSecrets(value)...)
		}
	}
	return secrets
}

// urlSecrets leaves out parts that are plain words, such as an ntfy topic called
// "backup", because these are masked in job output too.
func urlSecrets(raw string) []string {
	secrets := append(mask.Secrets([]string{"=" + raw}, nil), raw)
	if u, err := url.Parse(raw); err == nil && u.Host != "" && len(u.Path) > 1 {
		secrets = append(secrets, u.Host+u.EscapedPath())
	}
	return append(secrets, slices.DeleteFunc(urlParts(raw), isPlainWord)...)
}

func isPlainWord(s string) bool {
	if len(s) < 8 {
		return true
	}
	return len(s) < 16 && !strings.ContainsFunc(s[1:], func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) })
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// urlParts returns each piece of a URL in which some service keeps a credential.
func urlParts(raw string) []string {
	u, err := url.Parse(raw)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	parts := slices.Concat([]string{password}, strings.Split(u.Path, "/"), strings.Split(u.EscapedPath(), "/"))
	switch u.Scheme {
	case "ifttt", "notifiarr", "pushbullet", "pushover", "wecom":
		parts = append(parts, u.Host)
	}
	if password == "" || u.Scheme == "slack" || u.Scheme == "telegram" {
		parts = append(parts, u.User.Username())
	}
	for name, values := range u.Query() {
		if mask.IsSecretName(name) || slices.Contains([]string{"auth", "code", "sig", "signature", "@authorization"}, strings.ToLower(name)) {
			parts = append(parts, strings.Fields(strings.Join(values, " "))...)
		}
	}
	return parts
}

func (e Env) masker(c spec.Channel, more ...string) *mask.Masker {
	return mask.New(slices.Concat(e.Secrets(), e.secretsOf(c), mask.Secrets(os.Environ(), nil), more))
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
		parts = slices.DeleteFunc(urlParts(e.rawURL(c.Address)), func(s string) bool { return len(s) < 4 })
	}
	text := e.masker(c, parts...).String(anyURL().ReplaceAllString(err.Error(), "***"))
	return errors.New(oneLine(text, 500))
}
