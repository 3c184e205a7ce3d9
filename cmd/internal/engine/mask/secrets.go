package mask

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// Secrets returns the values to mask for a process with env: those of the
// variables in names, and, from 6 bytes up, those with a name that IsSecretName
// and the passwords inside URLs.
func Secrets(env []string, names []string) []string {
	var secrets []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && slices.Contains(names, name) || len(value) >= minLength && IsSecretName(name) {
			secrets = append(secrets, value)
		}
		for _, password := range urlPasswords(value) {
			if len(password) >= minLength {
				secrets = append(secrets, password)
			}
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// IsSecretName reports whether a variable is named like a token, key, secret or
// password. It goes by whole words, so API_KEY and apiKey are, and KEYBOARD is
// not. Nor is a name for where a secret is kept, such as TOKEN_FILE.
func IsSecretName(name string) bool {
	words := splitWords(name)
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "file", "path", "dir":
		return false
	case "pwd": // MYSQL_PWD, but not the shell's own
		return len(words) > 1
	}
	return slices.ContainsFunc(words, isSecretWord)
}

func isSecretWord(word string) bool {
	for _, ending := range []string{"token", "secret", "password", "passwd", "passphrase", "credential"} {
		if strings.HasSuffix(strings.TrimSuffix(word, "s"), ending) {
			return true
		}
	}
	// Too many plain words end in "key" or "pass" to go by the ending.
	switch word {
	case "key", "keys", "apikey", "accesskey", "appkey", "authkey", "privatekey", "privkey", "secretkey", "sshkey",
		"pass", "dbpass", "pgpass", "sshpass":
		return true
	}
	return false
}

// splitWords cuts at anything but a letter, and between the words of apiKey and DBPass.
func splitWords(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// urlPasswords returns the password and the secret query values of each URL in
// value, both as written and decoded. It is more lenient than url.Parse, because
// people do not escape their passwords.
func urlPasswords(value string) []string {
	var found []string
	add := func(written string) {
		decoded, _ := url.PathUnescape(written)
		found = append(found, written, decoded)
	}
	for _, rest := range strings.Split(value, "://")[1:] {
		rest, _, _ = strings.Cut(rest, " ")
		add(userPassword(rest))
		_, query, _ := strings.Cut(rest, "?")
		for pair := range strings.SplitSeq(query, "&") {
			if name, written, _ := strings.Cut(pair, "="); IsSecretName(name) {
				add(written)
			}
		}
	}
	return found
}

// userPassword takes a URL without its scheme.
func userPassword(rest string) string {
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		if _, err := url.Parse("//" + rest[:end]); err == nil { // otherwise the password holds that character
			rest = rest[:end]
		}
	}
	at := strings.LastIndexByte(rest, '@')
	_, password, _ := strings.Cut(rest[:max(at, 0)], ":")
	return password
}
