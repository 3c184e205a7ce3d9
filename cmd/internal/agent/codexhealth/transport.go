package codexhealth

import (
	"cmp"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/environ"
)

const httpsProvider = "walle-https"

// stripOpenAIEnv keeps variables that were meant for another program from
// overriding Codex's own login.
func (l *Launch) stripOpenAIEnv() {
	p := l.request.Provider
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"} {
		if _, set := p.Env[name]; set || p.APIKeyEnv == name {
			continue
		}
		before := len(l.Env)
		l.Env = slices.DeleteFunc(l.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
		if len(l.Env) < before {
			l.notef("removed the inherited %s", name)
		}
	}
}

// forceHTTPS turns WebSockets off without changing where requests go.
func (l *Launch) forceHTTPS(c config) {
	id := cmp.Or(c.ModelProvider, "openai")
	_, custom := c.ModelProviders[id]
	switch {
	case l.request.Provider.BaseURL != "":
		l.notef("HTTPS override skipped: the Provider has its own base_url")
		return
	case c.unreadable:
		l.notef("HTTPS override skipped: Codex's model provider is unknown")
		return
	case id == "openai":
		l.replaceOpenAI(cmp.Or(c.OpenAIBaseURL, environ.Env(l.Env).Get("OPENAI_BASE_URL")))
	case custom && isBareKey(id):
		l.override("model_providers."+id+".supports_websockets", "false")
	default:
		l.notef("HTTPS override skipped: model provider %q cannot be changed by flag", id)
		return
	}
	l.notef("HTTPS override: WebSockets are off for this launch")
}

// replaceOpenAI stands a copy in for the built-in provider, which ignores
// overrides. With no base URL, Codex picks the one that suits its login.
// Retrying is left to walle, which can change route.
func (l *Launch) replaceOpenAI(baseURL string) {
	fields := `name="OpenAI",wire_api="responses",requires_openai_auth=true,supports_websockets=false,` +
		`request_max_retries=0,stream_max_retries=0`
	if baseURL != "" {
		fields += ",base_url=" + provider.TOMLString(baseURL)
	}
	l.override("model_providers."+httpsProvider, "{"+fields+"}")
	l.override("model_provider", provider.TOMLString(httpsProvider))
}
