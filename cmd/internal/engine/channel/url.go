package channel

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"

	"github.com/walle/walle/spec"
)

func openURL(a spec.Address, env Env) (sender, error) {
	u, err := env.url(a)
	switch {
	case err != nil:
		return nil, err
	case !isHTTP(u):
		return openService(u)
	case u.Hostname() == "":
		return nil, errors.New("the URL names no host; put one after the two slashes")
	}
	switch serviceAt(u) {
	case "slack":
		return toSlack(u.String(), slack.MessagePayload{}, ""), nil
	case "discord":
		return toDiscord(u.String(), discordPost{}), nil
	}
	return toPlain(u.String()), nil
}

// serviceAt returns the scheme of the chat service whose incoming webhook u is, or "".
func serviceAt(u *url.URL) string {
	switch strings.ToLower(u.Hostname()) {
	case "hooks.slack.com", "hooks.slack-gov.com":
		return "slack"
	case "discord.com", "ptb.discord.com", "canary.discord.com", "discordapp.com":
		return "discord"
	}
	return ""
}

// toPlain posts as ntfy takes it, which is also the least that any endpoint could ask.
func toPlain(target string) sender {
	return func(ctx context.Context, m Message) error {
		header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "Title": {headerTitle(m)}}
		_, err := request(ctx, http.MethodPost, target, header, strings.NewReader(dialectOf("ntfy").fit(m.Text)))
		return err
	}
}
