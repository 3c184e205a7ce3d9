package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

// answering returns a server that gives every request this body.
func answering(t *testing.T, body string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAnAPICallGetsTenMinutes(t *testing.T) {
	var r Result
	waited := testenv.Patience(t, func(t *testing.T, url string) { r = Run(t.Context(), asking(spec.OpenAIAPI, url, "m")) })
	if waited != 10*time.Minute || r.Class != run.Timeout {
		t.Errorf("after %v it gives %+v", waited, r)
	}
}

func TestAnAPIAnswersWithUpTo8MiB(t *testing.T) {
	const body = `{"choices":[{"message":{"content":"Yes."}}]}`
	for size, want := range map[int]string{8 << 20: "", 8<<20 + 1: "the answer is over 8 MiB"} {
		url := answering(t, strings.Repeat(" ", size-len(body))+body)
		if r := Run(t.Context(), asking(spec.OpenAIAPI, url, "m")); r.Error != want {
			t.Errorf("%d bytes give %q", size, r.Error)
		}
	}
}

func TestAnthropicIsAskedFor8192Tokens(t *testing.T) {
	api := mockapi.Start()
	defer api.Close()
	Run(t.Context(), asking(spec.AnthropicAPI, api.URL, "ok"))
	if body := api.Requests()[0].Body; !strings.Contains(body, `"max_tokens":8192,`) {
		t.Errorf("it was asked %s", body)
	}
}

func TestAnAnswerThatRanOutOfTokensSaysSo(t *testing.T) {
	for kind, body := range map[spec.ProviderType]string{
		spec.AnthropicAPI: `{"content":[{"text":"It is"}],"stop_reason":"max_tokens"}`,
		spec.OpenAIAPI:    `{"choices":[{"message":{"content":"It is"},"finish_reason":"length"}]}`,
	} {
		if r := Run(t.Context(), asking(kind, answering(t, body), "m")); r.Class != "" || r.Text != "It is\n[cut at the limit on output tokens]" {
			t.Errorf("%s gives %+v", kind, r)
		}
	}
}

func TestAProgramsAnswerIsCutAt1MiB(t *testing.T) {
	r := Run(t.Context(), scripted(t, `head -c 1048575 /dev/zero | tr '\0' x; printf yz`))
	if r.Class != "" || len(r.Text) != 1<<20 || !strings.HasSuffix(r.Text, "xy") {
		t.Errorf("it has %d bytes: %s", len(r.Text), r.Error)
	}
}
