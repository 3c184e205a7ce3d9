package channel

import (
	"fmt"
	"io"
	"mime"
	"net"
	"net/http/httptest"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

const (
	slackHook   = "slack://hook:T00000000-B00000000-hidden000000000000000000@webhook"
	slackBot    = "slack://xoxb:123456789012-1234567890123-hidden000000000000000000@C01"
	telegramBot = "telegram://12345:hidden-token@telegram?chats=-100:7&parsemode=HTML"
	mailQuery   = "/?from=walle@example.com&to=me@example.com&usehtml=yes"
)

func TestPlainURL(t *testing.T) {
	e := serve(t, httptest.NewServer, 200, "")
	m := sample()
	m.Title, m.Text = "one\r\nClick: two", strings.Repeat("é", 3000)
	mustSend(t, at("http://me:pw@"+e.host+"/topic"), Env{}, m)
	r := e.only(t)
	equal(t, r.Method+" "+r.URL.Path, "POST /topic")
	equal(t, r.Header.Get("Title"), "one Click: two")
	equal(t, r.Header.Get("Authorization"), "Basic bWU6cHc=")
	equal(t, r.body, strings.Repeat("é", 2035)+cutNote)
}

func TestNtfy(t *testing.T) {
	e := serve(t, httptest.NewServer, 200, "{}")
	mustSend(t, at("ntfy://"+e.host+"/topic?scheme=http"), Env{}, sample())
	r := e.only(t)
	equal(t, r.URL.Path+" "+r.Header.Get("Title")+" "+r.body, "/topic backup is failing disk full")
}

func TestGeneric(t *testing.T) {
	e := serve(t, httptest.NewServer, 204, "")
	mustSend(t, at("generic+"+e.URL+"/in?a=b&template=json&messagekey=text&$from=walle&@Authorization=Bearer+x"), Env{}, sample())
	r := e.only(t)
	equal(t, r.URL.Query().Get("a")+" "+r.Header.Get("Authorization"), "b Bearer x")
	equal(t, r.body, `{"from":"walle","text":"disk full","title":"backup is failing"}`)

	mustSend(t, at("generic://"+e.host+"/in?disabletls=yes"), Env{}, sample())
	equal(t, e.only(t).body, "backup is failing\ndisk full")
}

func TestChatServicesGetText(t *testing.T) {
	const (
		slack   = `{"text":"T\n&lt;!channel&gt; @|everyone '''",%s"mrkdwn":false,"parse":"none","unfurl_links":false,"unfurl_media":false}`
		discord = `{"content":"'''\nT\n<|!channel> @|everyone '|'|'\n'''","allowed_mentions":{"parse":[]}}`
	)
	readable := strings.NewReplacer(invisible, "|", "`", "'", `\u0026`, "&", `\u003c`, "<", `\u003e`, ">")
	e := serveAsEveryService(t, 200, `{"ok":true}`)
	for _, c := range []struct{ url, target, body string }{
		{"https://hooks.slack.com/services/T/B/x", "hooks.slack.com/services/T/B/x", fmt.Sprintf(slack, "")},
		{slackHook, "hooks.slack.com/services/T00000000/B00000000/hidden000000000000000000", fmt.Sprintf(slack, "")},
		{slackBot, "slack.com/api/chat.postMessage", fmt.Sprintf(slack, `"channel":"C01",`)},
		{"https://discord.com/api/webhooks/1/x/slack", "discord.com/api/webhooks/1/x?wait=true", discord},
		{"discord://x@1?thread_id=2", "discord.com/api/webhooks/1/x?thread_id=2&wait=true", discord},
		{telegramBot, "api.telegram.org/bot12345:hidden-token/sendMessage",
			`{"chat_id":"-100","message_thread_id":7,"text":"T\n<|!channel> @|everyone '''","disable_web_page_preview":true,"disable_notification":false}`},
		{"rocketchat://chat.test/a/b", "chat.test/hooks/a/b", `{"text":"'''\nT\n<|!channel> @|everyone '|'|'\n'''"}`},
	} {
		mustSend(t, at(c.url), Env{}, Message{Title: "T", Text: "<!channel> @everyone ```"})
		r := e.only(t)
		equal(t, r.Host+r.URL.String(), c.target)
		equal(t, readable.Replace(r.body), c.body)
	}
}

func TestOnly2xxIsDelivery(t *testing.T) {
	for _, status := range []int{301, 304, 404, 500} {
		e := serve(t, httptest.NewServer, status, "no /hidden here")
		serveAsEveryService(t, status, "<html>")
		for _, url := range []string{e.URL + "/hidden", "generic+" + e.URL + "/hidden", slackHook, slackBot, telegramBot, "discord://hidden@1"} {
			wantSaid(t, Send(t.Context(), at(url), Env{}, "", sample()), fmt.Sprint("answered ", status))
		}
		wantSaid(t, Send(t.Context(), at("ntfy://"+e.host+"/hidden?scheme=http"), Env{}, "", sample()), "failed to send")
		wantSaid(t, Ping(t.Context(), spec.Address{URL: e.URL + "/hidden"}, Env{}), fmt.Sprint("answered ", status))
	}
}

func TestSlackRefusesWith200(t *testing.T) {
	e := serveAsEveryService(t, 200, `{"ok":false,"error":"channel_not_found"}`)
	wantSaid(t, Send(t.Context(), at(slackBot), Env{}, "", sample()), "channel_not_found")
	equal(t, e.only(t).Header.Get("Authorization"), "Bearer xoxb-123456789012-1234567890123-hidden000000000000000000")
}

func TestUnreachableService(t *testing.T) {
	for url, want := range map[string]string{
		telegramBot: "unreachable",
		"googlechat://chat.test/v1/spaces/A/messages?key=hidden1&token=hidden2": "unreachable",
		"pushover://x:hidden1@hidden2":                                          "unreachable",
		"ifttt://hidden/?events=e":                                              "unreachable",
		"zulip://bot%40chat.test:hidden@chat.test?stream=s":                     "can be reached",
	} {
		wantSaid(t, Send(t.Context(), at(url), Env{}, "", sample()), want)
	}
}

func TestSilentServerIsGivenUp(t *testing.T) {
	ctx, env := t.Context(), Env{Timeout: 50 * time.Millisecond}
	host := listen(t, func(net.Conn) { <-ctx.Done() })
	for _, url := range []string{"http://" + host + "/hidden", "smtp://" + host + mailQuery, "matrix://me:hidden@" + host + "?disableTLS=yes"} {
		wantSaid(t, Send(ctx, at(url), env, "", sample()), "timed out after 50ms")
	}
	wantSaid(t, Ping(ctx, spec.Address{URL: "http://" + host}, env), "timed out after 50ms")
	env = envWith(t, "S=hidden")
	env.Timeout = 50 * time.Millisecond
	wantSaid(t, Send(ctx, signedAt("https://"+host+"/hidden", true), env, "", sample()), "timed out after 50ms")
}

func TestMail(t *testing.T) {
	address, mails := serveSMTP(t, "250 queued")
	m := Message{Title: "café\r\nBcc: other@example.com", Text: "<b>a</b>\r.\r\n" + strings.Repeat("x", 1000)}
	mustSend(t, at("smtp://"+address+mailQuery), Env{}, m)
	got, err := mail.ReadMessage(strings.NewReader(<-mails))
	if err != nil {
		t.Fatal(err)
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(got.Header.Get("Subject"))
	body, _ := io.ReadAll(got.Body)
	equal(t, subject, "café Bcc: other@example.com")
	equal(t, got.Header.Get("Bcc"), "")
	equal(t, got.Header.Get("Content-Type"), `text/plain; charset="UTF-8"`)
	equal(t, string(body), "<b>a</b>\n.\n"+strings.Repeat("x", 990)+"\nxxxxxxxxxx\n")
}

func TestMailRefused(t *testing.T) {
	address, _ := serveSMTP(t, "552 mailbox full")
	wantSaid(t, Send(t.Context(), at("smtp://"+address+mailQuery), Env{}, "", sample()), "mailbox full")
}

func TestPing(t *testing.T) {
	e := serve(t, httptest.NewServer, 200, "OK")
	if err := Ping(t.Context(), spec.Address{URLEnv: "BEAT"}, envWith(t, "BEAT="+e.URL+"/id")); err != nil {
		t.Fatal(err)
	}
	r := e.only(t)
	equal(t, r.Method+" "+r.URL.Path, "GET /id")
}
