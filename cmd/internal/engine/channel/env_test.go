package channel

import (
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/walle/walle/spec"
)

func TestProblem(t *testing.T) {
	unset := spec.Channel{Address: spec.Address{URLEnv: "WALLE_TEST_UNSET"}}
	env := envWith(t, "S=hidden")
	missing := LoadEnv(spec.Settings{EnvFile: filepath.Join(t.TempDir(), "gone")})
	for _, c := range []struct {
		channel spec.Channel
		env     Env
		want    string
	}{
		{unset, Env{}, "WALLE_TEST_UNSET is not set; put it in a file"},
		{unset, env, "add it to " + env.settings.EnvFile},
		{unset, missing, missing.settings.EnvFile},
		{unset, envWith(t, "hidden"), "expected NAME=value"},
		{spec.Channel{}, env, "the channel is empty"},
		{at("slak://hidden@x"), env, `unknown URL scheme "slak"; use http, https, bark`},
		{at("ntfy+https://x/hidden"), env, "unknown URL scheme"},
		{at("ntfy.sh/hidden"), env, "start it with a scheme"},
		{at("smtp://me:hidden/@x"), env, "percent-encode"},
		{at("https:///hidden"), env, "names no host"},
		{at("smtp://me:hidden@x/?from=a@x"), env, "toAddress"},
		{at("telegram://hidden@telegram?chats=1"), env, "invalid telegram token"},
		{at("matrix://:hidden@x?rooms=,"), env, "check the URL"},
		{at("logger://"), env, "reaches nobody"},
		{signedAt("https://example.com/hidden", false), missing, "S is not set"},
		{signedAt("http://example.com/hidden", false), env, "needs an https URL"},
		{signedAt("https://me:hidden@example.com/", false), env, "credentials"},
		{signedAt("https://127.0.0.1/hidden", false), env, "allow_private"},
	} {
		wantSaid(t, Problem(c.channel, c.env), c.want)
	}
	wantSaid(t, AddressProblem(unset.Address, env), "WALLE_TEST_UNSET is not set")
	wantSaid(t, AddressProblem(spec.Address{URL: "ntfy://x/hidden"}, env), "not an http or https URL")
}

func TestUsableChannelsAreNotTouched(t *testing.T) {
	e, marker := serve(t, httptest.NewServer, 200, "{}"), filepath.Join(t.TempDir(), "ran")
	t.Setenv("S", "hidden")
	env := LoadEnv(spec.Settings{EnvFile: marker})
	for _, c := range []spec.Channel{
		at(e.URL), at("matrix://me:pw@" + e.host + "?disableTLS=yes"), at("ntfy://" + e.host + "/t?scheme=http"),
		signedAt("https://"+e.host, true), script("touch " + marker),
	} {
		equal(t, Problem(c, env), "")
	}
	equal(t, AddressProblem(spec.Address{URL: e.URL}, env), "")
	equal(t, len(e.requests), 0)
	if ran, _ := filepath.Glob(marker); ran != nil {
		t.Error("the command ran")
	}
}
