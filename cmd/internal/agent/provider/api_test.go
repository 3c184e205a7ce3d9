package provider

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/spec"
)

func asking(kind spec.ProviderType, url, model string) Request {
	return Request{Route: spec.Route{Model: model, Provider: spec.Provider{Name: "p", Type: kind, BaseURL: url}}, Prompt: "Why?", Question: true}
}

func TestAPIs(t *testing.T) {
	api := mockapi.Start()
	defer api.Close()
	for kind, tokens := range map[spec.ProviderType]int{spec.AnthropicAPI: 130, spec.OpenAIAPI: 120} {
		used := fmt.Sprintf(`{"tokens":%d,"cached_tokens":40,"turns":1}`, tokens)
		for _, suffix := range []string{"", "/", "/v1"} {
			r := Run(t.Context(), asking(kind, api.URL+suffix, "ok"))
			if want(t, r, "", used); r.Text != "Done." {
				t.Errorf("%s answered %q", kind, r.Text)
			}
		}
		want(t, Run(t.Context(), asking(kind, api.URL, "empty")), run.WorkerDied, used)
		for model, class := range map[string]run.Class{
			"400": run.TaskFailed, "context": run.TaskFailed, "401": run.AuthError, "404": run.ModelUnavailable,
			"429": run.RateLimited, "quota": run.QuotaExceeded, "500": run.ProviderUnavailable, "503": run.ProviderUnavailable,
		} {
			before := len(api.Requests())
			r := Run(t.Context(), asking(kind, api.URL, model))
			if want(t, r, class, "{}"); len(api.Requests()) != before+1 || (r.RetryAfter == time.Second) != (model == "429") {
				t.Errorf("%s/%s made %d requests, with a wait of %v", kind, model, len(api.Requests())-before, r.RetryAfter)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if r := Run(ctx, asking(kind, api.URL, "hang")); r.Class != run.Timeout {
			t.Errorf("a hang gave %+v", r)
		}
		cancel()
	}
	for _, r := range api.Requests() {
		if r.Path != "/v1/messages" && r.Path != "/v1/chat/completions" || !strings.Contains(r.Body, "Why?") {
			t.Errorf("%s was asked %s", r.Path, r.Body)
		}
	}
}

func TestKeyGoesOnlyWhereTheRecipeSays(t *testing.T) {
	api := mockapi.Start()
	defer api.Close()
	request := asking(spec.OpenAIAPI, api.URL, "ok")
	request.Env = []string{"OPENAI_API_KEY=vendor", "MINE=old", "MINE=mine"}
	Run(t.Context(), request)
	request.Route.Provider.APIKeyEnv = "MINE"
	Run(t.Context(), request)
	request.Route.Provider.APIKeyEnv = "UNSET"
	if r := Run(t.Context(), request); r.Class != run.AuthError || !strings.Contains(r.Error, "UNSET is not set") {
		t.Errorf("got %+v", r)
	}
	if got := api.Requests(); len(got) != 2 || got[0].Header.Get("Authorization") != "" || got[1].Header.Get("Authorization") != "Bearer mine" {
		t.Errorf("got %+v", got)
	}
}

func TestOddReplies(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		status      int
		body, retry string
		class       run.Class
		says        string
	}{
		{400, `{"error":"9000 tokens is more than this model's context length"}`, "", run.TaskFailed, "9000 tokens is more than this model's context length"},
		{401, `{"error":{"message":"made-up-key is wrong","code":401}}`, "", run.AuthError, "HTTP 401: *** is wrong"},
		{200, `{"error":{"message":"Rate limit reached"}}`, "", run.RateLimited, "Rate limit"},
		{200, `<html>Welcome</html>`, "", run.WorkerDied, "cannot be read"},
		{307, ``, "", run.ProviderUnavailable, "redirects to /elsewhere"},
		{503, `down`, inAnHour, run.ProviderUnavailable, "HTTP 503: down"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("the redirect was followed")
			}
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", c.retry)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		request := asking(spec.OpenAIAPI, server.URL, "m")
		request.Route.Provider.Env = map[string]string{"OPENAI_API_KEY": "made-up-key"}
		r := Run(t.Context(), request)
		if r.Class != c.class || !strings.Contains(r.Error, c.says) || (r.RetryAfter.Round(time.Hour) == time.Hour) != (c.retry != "") {
			t.Errorf("%d %.40s gave %+v", c.status, c.body, r)
		}
		server.Close()
	}
}

func TestServerIsGone(t *testing.T) {
	api := mockapi.Start()
	api.Close()
	want(t, Run(t.Context(), asking(spec.AnthropicAPI, api.URL, "ok")), run.Network, "{}")
}

// One 429 can look like billing trouble, so nothing of it may be remembered here.
func TestQuotaErrorPasses(t *testing.T) {
	api := mockapi.Start()
	defer api.Close()
	api.Script("m", mockapi.Script{First: []string{"quota"}})
	for _, class := range []run.Class{run.QuotaExceeded, ""} {
		if r := Run(t.Context(), asking(spec.OpenAIAPI, api.URL, "m")); r.Class != class {
			t.Errorf("got %q, want %q", r.Class, class)
		}
	}
}
