package main

import (
	"errors"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/settings"
)

// hasModels reports whether a one-off task has routes, by flag or by default.
func (c *call) hasModels(s *site.Site) bool {
	return c.models() != nil || settings.Default(s.Set.Settings, "models") != nil
}

func noModels() error {
	return site.Usagef("say which models to try with --models\n  hint: for example, --models claude/opus,codex/gpt-5.5; or put `models` in the Settings' defaults")
}

// inFlagTerms rewords the problems of a one-off task, which is checked as a recipe,
// so that they name the flags that were typed.
func (c *call) inFlagTerms(err error) error {
	if !errors.As(err, new(site.UsageError)) {
		return err
	}
	var key, flag string
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, " ") {
			key, _, _ = strings.Cut(line, " ")
			key = strings.TrimSuffix(key, ":")
			if flag = c.flagFor(key); flag != "" {
				lines[i] = flag + line[len(key):]
			}
		} else if flag != "" {
			lines[i] = strings.NewReplacer("`"+strings.TrimPrefix(key, "fix.")+": ", "`"+flag+" ", ", or write its keys inline", "").Replace(line)
		}
	}
	return site.Usagef("%s", strings.Join(lines, "\n"))
}

// flagFor returns the flag that set a recipe key, if one did.
func (c *call) flagFor(key string) string {
	name := strings.NewReplacer("_", "-", ".", "-").Replace(strings.TrimPrefix(strings.TrimPrefix(key, "fix."), "permissions."))
	plural, _, _ := strings.Cut(name, "s-") // a list has a flag that is repeated
	for _, flag := range []string{name, strings.TrimSuffix(plural, "s")} {
		if c.IsSet(flag) {
			return "--" + flag
		}
	}
	return ""
}
