package channel

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/specialized/generic"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// openService has shoutrrr read the URL, and deliver too, except where it would
// lose a message or let job output act as markup.
func openService(u *url.URL) (send sender, err error) {
	defer recovered(&err)
	switch u.Scheme {
	case "logger":
		return nil, errors.New("a logger URL reaches nobody; use a command, or no channel to have alerts printed")
	case "matrix":
		return openMatrix(u)
	}
	service, err := newService(u)
	if err != nil {
		return nil, err
	}
	switch s := service.(type) {
	case *slack.Service:
		return toSlackService(s.Config), nil
	case *discord.Service:
		return toDiscord(discord.CreateAPIURLFromConfig(s.Config), discordPost{Username: s.Config.Username, Avatar: s.Config.Avatar}), nil
	case *telegram.Service:
		return toTelegram(s.Config), nil
	case *generic.Service:
		return toGeneric(s), nil
	case *smtp.Service:
		s.Config.UseHTML = false // shoutrrr would not escape the text
	}
	return abandonable(func(m Message) error { return deliver(service, m) }), nil
}

// openMatrix leaves the service until there is a message, because making it logs in.
func openMatrix(u *url.URL) (sender, error) {
	if err := new(matrix.Config).SetURL(u); err != nil {
		return nil, fmt.Errorf("the matrix URL cannot be used: %w", err)
	}
	return abandonable(func(m Message) error {
		service, err := newService(u)
		if err != nil {
			return err
		}
		return deliver(service, m)
	}), nil
}

// newService does the work of the router's Locate, which drops the cause of an error.
func newService(u *url.URL) (types.Service, error) {
	var services router.ServiceRouter
	scheme, _, isCustom := strings.Cut(u.Scheme, "+")
	service, err := services.NewService(scheme)
	custom, takesCustom := service.(types.CustomURLService)
	if err != nil || isCustom && !takesCustom {
		known := slices.DeleteFunc(services.ListServices(), func(s string) bool { return s == "logger" })
		slices.Sort(known)
		return nil, fmt.Errorf("unknown URL scheme %q; use http, https, %s", u.Scheme, strings.Join(known, ", "))
	}
	if isCustom {
		u, err = custom.GetConfigURLFromCustom(u)
	}
	if err == nil {
		err = service.Initialize(u, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s URL cannot be used: %w; see shoutrrr's page for %[1]s", scheme, err)
	}
	return service, nil
}

func deliver(service types.Service, m Message) error {
	scheme := service.GetID()
	text, params := m.Text, types.Params{}
	switch scheme {
	case "smtp", "ntfy":
		params.SetTitle(headerTitle(m))
	case "bark", "gotify", "join", "pushbullet", "pushover":
		params.SetTitle(oneLine(m.Title, maxTitle))
	case "opsgenie":
		params.SetTitle(oneLine(m.Title, 130))
	default: // has no title, or does not show it
		text = titled(m)
	}
	return service.Send(dialectOf(scheme).fit(text), &params)
}

// abandonable stops waiting for a call that takes no context. The call is left
// to end by itself, or with the process.
func abandonable(call func(Message) error) sender {
	return func(ctx context.Context, m Message) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		done := make(chan error, 1)
		go func() {
			var err error
			defer func() { done <- err }()
			defer recovered(&err)
			err = call(m)
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// recovered keeps one channel from ending the tick: shoutrrr panics on some URLs,
// and when Zulip cannot be reached.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("shoutrrr failed (%v); check the URL, and that its server can be reached", cause)
	}
}
