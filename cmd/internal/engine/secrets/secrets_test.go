package secrets

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/walle/walle/spec"
)

func TestOf(t *testing.T) {
	t.Setenv("PHONE", "https://ntfy.sh/overridden")
	path := filepath.Join(t.TempDir(), "env")
	if err := os.WriteFile(path, []byte("PHONE=https://ntfy.sh/backup\nS=whsec_c2VjcmV0\nAPI_TOKEN=t-123456\nPAGER_ID=oncall\nLEVEL=1\nREGION=eu-west-1\nETCD=fleet-word"), 0o600); err != nil {
		t.Fatal(err)
	}
	at := func(url string) spec.Channel { return spec.Channel{Address: spec.Address{URL: url}} }
	t.Setenv("INHERITED_TOKEN", "i-123456")
	masker := Of(spec.Settings{
		EnvFile:   path,
		Fleet:     &spec.Fleet{PasswordEnv: "ETCD"},
		Heartbeat: spec.Address{URL: "https://hc-ping.com/0f3a-77b1-c2"},
		Channels: map[string]spec.Channel{
			"phone": {Address: spec.Address{URLEnv: "PHONE"}},
			"chat":  at("https://discord.com/api/webhooks/1/aBcDeFgHiJ"),
			"mail":  at("smtp://operator1:p%40ssword@mail.test/?from=a@mail.test&to=b@mail.test"),
			"push":  at("pushover://x:apptoken@userKey123"),
			"hook":  {Webhook: &spec.SignedWebhook{Address: spec.Address{URL: "https://example.com/alerts?sig=Zm9vYmFy"}, SecretEnv: "S"}},
			"pager": {Command: spec.Command{Script: `page "$PAGER_ID" $LEVEL`}},
		},
	})
	for _, secret := range []string{
		"0f3a-77b1-c2", "https://ntfy.sh/backup", "ntfy.sh/backup", "aBcDeFgHiJ", "p@ssword", "p%40ssword",
		"apptoken", "userKey123", "Zm9vYmFy", "whsec_c2VjcmV0", "c2VjcmV0", "t-123456", "oncall", "fleet-word", "i-123456",
	} {
		if got := masker.String(secret); got != "***" {
			t.Errorf("%s became %s", secret, got)
		}
	}
	const harmless = "backup of webhooks and alerts by operator1 in eu-west-1 to b@mail.test on example.com"
	if got := masker.String(harmless); got != harmless {
		t.Errorf("got %s", got)
	}
}
