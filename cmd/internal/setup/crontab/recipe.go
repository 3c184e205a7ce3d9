package crontab

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/cmd/internal/setup/settings"
)

const (
	defaultPath  = "/usr/bin:/bin"
	defaultShell = "/bin/sh"
	// originKey holds the line that a recipe was made from. The loader ignores it.
	originKey = "x-crontab"
)

// A draft is a recipe on its way to a file.
type draft struct {
	keys    recipefile.Map
	notes   []string // about its variables
	secrets variables
	envFile string // where the secrets go
}

func (d *draft) add(key string, value any) {
	if value != "" {
		d.keys = append(d.keys, recipefile.Field{Key: key, Value: value})
	}
}

func (d *draft) explain(key string, value any, comment string) {
	d.keys = append(d.keys, recipefile.Field{Key: key, Value: value, Comment: comment})
}

func (im *importer) draft(e entry) *draft {
	d := &draft{}
	d.add("description", e.comment)
	d.add("schedule", e.schedule)
	if zone, _ := e.vars.get("CRON_TZ"); zone != "" {
		d.add("timezone", zone)
		d.notes = append(d.notes, "times from here on are in CRON_TZ, as under cronie; Debian's cron ignores that, so remove `timezone` to keep its times")
	} else if s := im.set.Settings; s.Timezone != "" || settings.Default(s, "timezone") != nil {
		d.add("timezone", "Local")
	}
	d.add("run", e.script())
	d.add("stdin", e.stdin)
	if shell, _ := e.vars.get("SHELL"); shell != defaultShell {
		d.add("shell", shell)
	}
	if home, _ := e.vars.get("HOME"); home != "" {
		d.add("dir", home)
	} else {
		d.add("dir", "~")
	}
	if d.add("env", d.environment(e.vars)); len(d.secrets) > 0 {
		d.envFile = cmp.Or(im.envFiles[d.secrets.key()], filepath.Join(im.Secrets, "crontab-"+strings.ToLower(rand.Text()[:6])+".env"))
		d.add("env_file", settings.Portable(d.envFile))
	}
	channels, notes := im.channels(e)
	if d.notes = append(d.notes, notes...); channels != nil {
		d.add("notify", recipefile.Inline{Value: recipefile.Map{{Key: "channels", Value: channels}}})
	}
	d.explain("catch_up", "skip", "As under cron: no catching up, no time limit, and no giving up.")
	d.add("timeout", "none")
	d.add("keep_children", true)
	d.add("breaker", recipefile.Inline{Value: recipefile.Map{{Key: "keep_probing", Value: true}}})
	d.explain(originKey, e.text, "How `walle import` and `walle install --replace-imported` know the old line.")
	return d
}

// environment spells out cron's PATH and SHELL, since a tick's are different. It
// sets secrets aside: a crontab is private, and a recipe folder often is not.
func (d *draft) environment(own variables) (env recipefile.Map) {
	vars := variables{{"PATH", defaultPath}, {"SHELL", defaultShell}}
	for _, v := range own {
		vars = vars.with(v)
	}
	for _, v := range vars {
		switch {
		case v.name == "LOGNAME": // cron does not let it be set
		case !isShellName(v.name) || !utf8.ValidString(v.value):
			d.notes = append(d.notes, fmt.Sprintf("the variable %q was not carried over: it needs a name of letters, digits and _, and a value in UTF-8", v.name))
		case v.isSecret():
			d.secrets = append(d.secrets, v)
			d.notes = append(d.notes, v.name+" looks like a secret, so it is in the `env_file`, outside the recipe folder")
		default:
			env = append(env, recipefile.Field{Key: v.name, Value: v.value})
		}
	}
	return env
}

// isSecret takes in the passwords that are too short for a log to mask.
func (v variable) isSecret() bool {
	if u, err := url.Parse(v.value); err == nil {
		if _, has := u.User.Password(); has {
			return true
		}
	}
	return len(mask.Secrets([]string{v.name + "=" + v.value}, nil)) > 0
}

func isShellName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

func (d *draft) write(path string) error {
	for _, v := range d.secrets {
		if err := settings.Keep(d.envFile, v.name, v.value); err != nil {
			return err
		}
	}
	if err := recipefile.Create(path, "", d.keys); err != nil {
		return err
	}
	return os.Chmod(path, 0o600) // as the crontab was, since commands hold passwords
}
