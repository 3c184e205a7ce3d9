package channel

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
)

// slackPost adds the switches that keep text as text, which shoutrrr never sends.
type slackPost struct {
	slack.MessagePayload
	Markdown    bool   `json:"mrkdwn"`
	Parse       string `json:"parse"`
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

func toSlackService(c *slack.Config) sender {
	base := slack.MessagePayload{BotName: c.BotName, ThreadTS: c.ThreadTS}
	base.SetIcon(c.Icon)
	if c.Channel != "webhook" {
		base.Channel = c.Channel
	}
	if c.Token.IsAPIToken() {
		return toSlack("https://slack.com/api/chat.postMessage", base, c.Token.Authorization())
	}
	return toSlack(c.Token.WebhookURL(), base, "")
}

// toSlack posts to an incoming webhook or, given an authorization, to the API.
func toSlack(target string, base slack.MessagePayload, authorization string) sender {
	return func(ctx context.Context, m Message) error {
		post := slackPost{MessagePayload: base, Parse: "none"}
		post.Text = dialectOf("slack").fit(titled(m))
		if authorization == "" {
			_, err := postJSON(ctx, target, http.Header{}, post)
			return err
		}
		answer, err := postJSON(ctx, target, http.Header{"Authorization": {authorization}}, post)
		var result slack.APIResponse // the API refuses with status 200
		if err == nil && (json.Unmarshal(answer, &result) != nil || !result.Ok) {
			return fmt.Errorf("slack refused the message: %s", answer)
		}
		return err
	}
}

type discordPost struct {
	Content  string `json:"content"`
	Username string `json:"username,omitempty"`
	Avatar   string `json:"avatar_url,omitempty"`
	Mentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

// toDiscord stands in for shoutrrr, which splits a message into many, renders
// its Markdown and retries for minutes.
func toDiscord(target string, base discordPost) sender {
	return func(ctx context.Context, m Message) error {
		u, err := url.Parse(target)
		if err != nil {
			return err
		}
		query := u.Query()
		query.Set("wait", "true") // or Discord answers before it has kept the message
		u.Path, u.RawQuery = strings.TrimSuffix(u.Path, "/slack"), query.Encode()
		post := base
		post.Content = dialectOf(discord.Scheme).fit(titled(m))
		_, err = postJSON(ctx, u.String(), http.Header{}, post)
		return err
	}
}

type telegramPost struct {
	Chat      string `json:"chat_id"`
	Thread    int    `json:"message_thread_id,omitempty"`
	Text      string `json:"text"`
	NoPreview bool   `json:"disable_web_page_preview"`
	Silent    bool   `json:"disable_notification"`
}

// toTelegram stands in for shoutrrr, which reports success when Telegram cannot be reached.
func toTelegram(c *telegram.Config) sender {
	return func(ctx context.Context, m Message) error {
		post := telegramPost{Text: dialectOf(telegram.Scheme).fit(titled(m)), NoPreview: true, Silent: !c.Notification}
		var failure error
		for _, chat := range c.Chats { // one that refuses does not silence the rest
			id, thread, _ := strings.Cut(chat, ":")
			post.Chat = id
			post.Thread, _ = strconv.Atoi(thread)
			if _, err := postJSON(ctx, "https://api.telegram.org/bot"+c.Token+"/sendMessage", http.Header{}, post); err != nil {
				failure = fmt.Errorf("chat %s: %w", id, err)
			}
		}
		return failure
	}
}
