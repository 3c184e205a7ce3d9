package secrets

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/internal/textfile"
	"github.com/walle/walle/spec"
)

// Declared returns the variables that recipes name for walle's own use, even
// recipes that are invalid.
func Declared(set *spec.Set) []string {
	s := set.Settings
	names := []string{s.Heartbeat.URLEnv, s.Memory.Crystalium.URLEnv, set.Policy.Telemetry.URLEnv}
	if s.Fleet != nil {
		names = append(names, s.Fleet.PasswordEnv)
	}
	for _, c := range s.Channels {
		if names = append(names, c.URLEnv); c.Webhook != nil {
			names = append(names, c.Webhook.URLEnv, c.Webhook.SecretEnv)
		}
	}
	for _, j := range set.Jobs {
		if variable := hookVariable(j); variable != "" {
			names = append(names, variable)
		}
	}
	read := map[string]bool{}
	for _, p := range set.Problems {
		if !read[p.File] {
			read[p.File] = true
			text, _ := textfile.Read(p.File) // one that cannot be read names none
			names = append(names, declaredIn(text)...)
		}
	}
	return names
}

// declaredIn needs no valid YAML: it takes the word after each key that names such a
// variable, or that is a slip for one. To take every word would let one job's broken
// recipe keep from the others a token that they all use.
func declaredIn(text string) (names []string) {
	afterKey := false
	for line := range strings.Lines(text) {
		if code, _, _ := strings.Cut(" "+line, " #"); !strings.ContainsAny(code, `"'`) { // else the # may be quoted
			line = code
		}
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return !inName(r) && r != '-' && r != '&' }) {
			if word[0] == '&' { // an anchor
				continue
			} else if afterKey {
				names = append(names, word)
			}
			afterKey = namesVariable(word)
		}
	}
	return names
}

func namesVariable(key string) bool {
	keys := []string{"url_env", "secret_env", "password_env"}
	stem, ok := strings.CutSuffix(strings.ToLower(key), "env")
	return ok && slices.Contains(keys, strings.TrimRight(stem, "-_")+"_env") || strings.Contains(key, "_") && name.Nearest(key, keys) != ""
}

// OfCommands returns the variables that hold a secret, and that the command of a
// channel or of the memory mentions.
func OfCommands(s spec.Settings, file environ.File) []string {
	dir := filepath.Dir(s.File)
	names := Mentioned(s.Memory.Crystalium.Command, dir)
	for _, c := range s.Channels {
		names = append(names, Mentioned(c.Command, dir)...)
	}
	slices.Sort(names)
	masker := mask.New(OfSettings(s, file))
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		value := file.Get(name)
		return value == "" || masker.String(value) == value || filepath.IsAbs(value) && !mask.IsSecretName(name)
	})
}

// Mentioned returns the words that could name a variable in a command that runs in dir,
// and in the scripts that it names by their paths.
func Mentioned(c spec.Command, dir string) []string {
	names := namesIn(c.String())
	paths := strings.FieldsFunc(c.Script, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"';&|()`, r) })
	for _, path := range append(paths, c.Argv...) {
		for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
			if below, ok := strings.CutPrefix(path, home); ok {
				path = filepath.Join(environ.File{}.Get("HOME"), below)
			}
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if text, err := textfile.Read(path); err == nil && !strings.Contains(text, "\x00") {
			names = append(names, namesIn(text)...)
		}
	}
	return names
}

func namesIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !inName(r) })
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
