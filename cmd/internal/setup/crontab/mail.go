package crontab

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/cmd/internal/setup/settings"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec"
)

const mailPrefix = "mail-"

// recipients returns whom cron mails for an entry, and whether MAILTO says so.
func (im *importer) recipients(e entry) (to []string, stated bool) {
	list, stated := e.vars.get("MAILTO")
	if !stated {
		list = im.User
	}
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }), stated
}

// mailDiffers reports whether the entries are not all mailed to the same people.
func (im *importer) mailDiffers(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool {
		first, _ := im.recipients(entries[0])
		to, _ := im.recipients(e)
		return !slices.Equal(first, to)
	})
}

// channels returns those that an entry's alerts are narrowed to, or nil for all.
// Where lines have different readers, each job keeps to its own.
func (im *importer) channels(e entry) (names, notes []string) {
	to, stated := im.recipients(e)
	if !stated && !im.mixedMail {
		return nil, nil
	}
	names = otherChannels(im.set)
	if len(to) == 0 {
		if len(im.set.Settings.Channels) == len(names) && !im.mixedMail {
			return nil, []string{"MAILTO is empty, so no mail is sent; its alerts go to any other channel"}
		}
		if len(names) == 0 {
			return []string{}, []string{"where MAILTO is empty, a job alerts nobody until `walle install --alert URL` adds a channel"}
		}
		return names, []string{"where MAILTO is empty, `notify` leaves mail out"}
	}
	name, err := im.mailChannel(to, e.vars)
	switch {
	case err != nil:
		return nil, []string{"MAILTO was not carried over: " + err.Error()}
	case im.mixedMail:
		return append(names, name), nil
	}
	return nil, nil
}

// Narrowed returns the imported jobs whose `notify` only picks their readers of mail,
// and so would have named any other channel that was there at the time.
func Narrowed(set *spec.Set) (jobs []*spec.Job) {
	for _, made := range originsOf(set) {
		for _, j := range made {
			if j.Notify.Channels != nil && slices.Equal(otherChannels(set), slices.DeleteFunc(slices.Clone(j.Notify.Channels), isMail)) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func isMail(channel string) bool { return strings.HasPrefix(channel, mailPrefix) }

func otherChannels(set *spec.Set) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(set.Settings.Channels)), isMail)
}

// mailChannel returns the channel that mails some people, which it adds if it must.
func (im *importer) mailChannel(to []string, vars variables) (string, error) {
	from, _ := vars.get("MAILFROM")
	script, err := mailScript(to, from)
	if err != nil {
		return "", err
	}
	name := name.Unique(mailPrefix+fold(to[0]), func(name string) bool {
		c, taken := im.set.Settings.Channels[name]
		return taken && c.Command.Script != script
	})
	if _, there := im.set.Settings.Channels[name]; there {
		return name, nil
	}
	if err := settings.Edit(im.Recipes, recipefile.Set(script, "channels", name, "command")); err != nil {
		return "", err
	}
	im.report.Channels = append(im.report.Channels, name)
	set, err := spec.Load(im.Recipes, nil)
	if err != nil {
		return "", err
	}
	im.set = set
	return name, nil
}

func mailScript(to []string, from string) (string, error) {
	for _, address := range to {
		if strings.HasPrefix(address, "-") {
			return "", fmt.Errorf("%q is not an address", address)
		}
	}
	line := func(argv ...string) string { return spec.Command{Argv: argv}.String() }
	env := []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/usr/lib"}
	if sendmail, err := proc.LookPath("sendmail", "/", env); err == nil {
		headers := []string{"To: " + strings.Join(to, ", "), "Content-Type: text/plain; charset=UTF-8"}
		if from != "" {
			headers = append(headers, "From: "+from)
		}
		return fmt.Sprintf(`printf '%%s\n' %s "Subject: $WALLE_TITLE" '' "$WALLE_TEXT" | %s -i %s`, line(headers...), line(sendmail), line(to...)), nil
	}
	if mail, err := proc.LookPath("mail", "/", env); err == nil {
		return fmt.Sprintf(`printf '%%s\n' "$WALLE_TEXT" | %s -s "$WALLE_TITLE" %s`, line(mail), line(to...)), nil
	}
	return "", fmt.Errorf("there is no sendmail or mail here to reach %s; `walle install --alert URL` adds another channel", strings.Join(to, ", "))
}
