package channel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/walle/walle/spec"
	"github.com/walle/walle/spec/webhook"
)

func openWebhook(w spec.SignedWebhook, env Env) (sender, error) {
	u, err := env.url(w.Address)
	if err != nil {
		return nil, err
	}
	secret, err := env.need(w.SecretEnv)
	if err != nil {
		return nil, err
	}
	if u.Scheme != "https" {
		return nil, errors.New("a signed webhook needs an https URL; for plain http, use url in place of webhook")
	}
	client := webhook.Client{Host: u.Host, Secret: secret, AllowPrivate: w.AllowPrivate}
	if err := client.Check(u.String()); err != nil {
		return nil, withPrivateHint(err)
	}
	return func(ctx context.Context, m Message) error {
		body, err := boundedJSON(m)
		if err != nil {
			return err
		}
		return withPrivateHint(client.Send(ctx, u.String(), m.ID, body))
	}, nil
}

func withPrivateHint(err error) error {
	if errors.Is(err, webhook.ErrPrivateAddress) {
		return fmt.Errorf("%w; if that is meant, set allow_private: true", err)
	}
	return err
}

// boundedJSON shortens a message that is too large, since no retry would get it
// through. Wording goes first, and whole alerts only after that.
func boundedJSON(m Message) ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil || len(body) <= webhook.MaxBody {
		return body, err
	}
	text, alerts := inBytes(ampleBytes).fit(m.Text), slices.Clone(m.Alerts)
	for i := range alerts {
		alerts[i].Message = inBytes(500).fit(alerts[i].Message)
	}
	m.Title, m.Text, m.Alerts = oneLine(m.Title, maxTitle), text, alerts
	for {
		if body, err = json.Marshal(m); err != nil || len(body) <= webhook.MaxBody || len(m.Alerts) == 0 {
			return body, err
		}
		m.Alerts = m.Alerts[:len(m.Alerts)*3/4]
		m.Text = fmt.Sprintf("%s\n[cut to the first %d of %d alerts]", text, len(m.Alerts), len(alerts))
	}
}
