package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/channel"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/cmd/internal/setup/settings"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec"
)

const (
	alertChannel  = "alerts"
	alertVariable = "WALLE_ALERT_URL"
)

// AddAlert makes a URL a channel of set's Settings. It may hold a token, so it goes
// in their env_file. It returns the jobs whose `notify` leaves that channel out.
func AddAlert(set *spec.Set, home, url string) (deaf []string, err error) {
	if problem := channel.Problem(spec.Channel{Address: spec.Address{URL: url}}, channel.Env{}); problem != "" {
		return nil, fmt.Errorf("cannot send alerts there: %s", problem)
	}
	name := name.Unique(alertChannel, func(name string) bool {
		c, taken := set.Settings.Channels[name]
		return taken && c.URLEnv != alertVariable
	})
	envFile := cmp.Or(set.Settings.EnvFile, filepath.Join(home, "env"))
	edits := []recipefile.Edit{recipefile.Set(alertVariable, "channels", name, "url_env")}
	if set.Settings.EnvFile == "" {
		edits = slices.Insert(edits, 0, recipefile.Set(settings.Portable(envFile), "env_file"))
	}
	if err := settings.Keep(envFile, alertVariable, url); err != nil {
		return nil, err
	}
	if err := settings.Edit(set.Dir, edits...); err != nil {
		return nil, err
	}
	narrowed := crontab.Narrowed(set)
	for _, j := range set.Jobs {
		if j.Notify.Channels != nil && !slices.Contains(j.Notify.Channels, name) && (!slices.Contains(narrowed, j) || alsoNotify(j, name) != nil) {
			deaf = append(deaf, j.Name)
		}
	}
	return deaf, nil
}

func alsoNotify(j *spec.Job, channel string) error {
	file, err := recipefile.Open(filepath.Dir(j.File), j.File)
	if err != nil {
		return err
	}
	doc, err := file.At(j.Line)
	if err == nil {
		err = doc.Overlay(recipefile.Append(channel, "notify", "channels"))
	}
	if err != nil {
		return err
	}
	return file.Save()
}

// RunBare runs a command of walle's on the plan's folders, with only the variables
// that a scheduler would give it and one more.
func (p Plan) RunBare(ctx context.Context, variable string, args ...string) (string, error) {
	env := append(slices.Clone(p.tick.Env), "SHELL=/bin/sh", "LOGNAME="+cmp.Or(os.Getenv("LOGNAME"), os.Getenv("USER")), variable)
	out, err := run(ctx, env, slices.Concat([]string{p.tick.Walle}, args, p.tick.folders())...)
	return strings.TrimSpace(out), err
}
