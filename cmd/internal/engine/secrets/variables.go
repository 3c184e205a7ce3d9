package secrets

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/internal/textfile"
	"github.com/walle/walle/spec"
)

// Declared returns the variables that recipes name for walle's own use.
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
		if name := hookVariable(j); name != "" {
			names = append(names, name)
		}
	}
	return names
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
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
