package secrets

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/mask"
)

// ofAddress is for a URL that is a secret as a whole. It leaves out parts that are plain
// words, such as an ntfy topic called "backup", because these are masked in job output too.
func ofAddress(raw string) []string {
	all := append(mask.Secrets([]string{"=" + raw}, nil), raw)
	if u, err := url.Parse(raw); err == nil && u.Host != "" && len(u.Path) > 1 {
		all = append(all, u.Host+u.EscapedPath())
	}
	return append(all, slices.DeleteFunc(URLParts(raw), isPlainWord)...)
}

func isPlainWord(s string) bool {
	if len(s) < 8 {
		return true
	}
	return len(s) < 16 && !strings.ContainsFunc(s[1:], func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) })
}

// URLParts returns each piece of a URL in which some service keeps a credential.
func URLParts(raw string) []string {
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
		if isSecretParameter(name) {
			parts = append(parts, strings.Fields(strings.Join(values, " "))...)
		}
	}
	return parts
}

func isSecretParameter(name string) bool {
	return mask.IsSecretName(name) || slices.Contains([]string{"auth", "code", "sig", "signature", "@authorization"}, strings.ToLower(name))
}

// credentials is for a URL that a person must still be able to judge, so it leaves the
// host, the path and plain parameters. What is short, or only may be a secret, is masked
// along with what stands beside it, and so not wherever it occurs.
func credentials(raw string) []string {
	const tokenLength = 16
	all := mask.Secrets([]string{"=" + raw}, nil)
	_, rest, _ := strings.Cut(raw, "://")
	rest, query, _ := strings.Cut(rest, "?")
	authority, _, _ := strings.Cut(rest, "/")
	login := authority[:max(0, strings.LastIndexByte(authority, '@'))]
	if _, password, _ := strings.Cut(login, ":"); password != "" && len(password) < minSecret || password == "" && len(login) >= tokenLength {
		all = append(all, login)
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && isSecretParameter(name) || len(value) >= tokenLength {
			all = append(all, pair)
		}
	}
	return all
}
