package mask

import (
	"slices"
	"strings"
	"testing"
)

func TestIsSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "API_KEY GITHUB_TOKEN PGPASSWORD DB_PASS apiKey DBPass APIKEY MYSQL_PWD AWS_SECRET_ACCESS_KEY " +
			"token2 TOKENS SECRET_KEY_BASE npm_config__authToken x-api-key",
		false: "KEYBOARD MONKEY PWD OLDPWD SSH_AUTH_SOCK TOKEN_FILE SSH_KEY_PATH keyFile PASSWORD_STORE_DIR " +
			"BYPASS SSH_ASKPASS TOKENIZERS_PARALLELISM PATH _",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("IsSecretName(%q) = %v", name, !want)
			}
		}
	}
}

func TestSecrets(t *testing.T) {
	for entry, want := range map[string][]string{
		"API_KEY=abc=def":                      {"abc=def"},
		"API_KEY=12345":                        nil,
		"HOME=/home/someone":                   nil,
		"LISTED=1":                             {"1"},
		"LISTED=":                              nil,
		"DB=postgres://me:p%40ssword@db/app":   {"p%40ssword", "p@ssword"},
		"DB=redis://:un/esc@ped@db:6379":       {"un/esc@ped"},
		"DB=a://u:first-1@x/,b://u:second-2@y": {"first-1", "second-2"},
		"DB=jdbc:pg://db/app?password=hunter2": {"hunter2"},
		"URL=https://host:8080/users/me@there": nil,
		"URL=ssh://someone@host":               nil,
	} {
		if got := Secrets([]string{entry}, []string{"LISTED"}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}
