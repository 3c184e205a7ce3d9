package provider

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/spec"
)

// An api is all that differs between the HTTP APIs.
type api struct {
	baseURL, keyName string
	maxTokens        int // 0 where it need not be said
	endpoint         func(baseURL string) string
	sign             func(h http.Header, key string)
	answer           func(body []byte) (text string, used *stream.Tokens, err error)
}

type question struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens,omitempty"`
	Messages  []message `json:"messages"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func apiOf(t spec.ProviderType) (api, bool) {
	switch t {
	case spec.AnthropicAPI:
		return api{
			baseURL: "https://api.anthropic.com", keyName: "ANTHROPIC_API_KEY", maxTokens: 8192,
			endpoint: func(base string) string { return strings.TrimSuffix(base, "/v1") + "/v1/messages" },
			sign:     signAnthropic, answer: anthropicAnswer,
		}, true
	case spec.OpenAIAPI:
		return api{
			baseURL: "https://api.openai.com/v1", keyName: "OPENAI_API_KEY",
			endpoint: openAIEndpoint, sign: signOpenAI, answer: openAIAnswer,
		}, true
	}
	return api{}, false
}

func signAnthropic(h http.Header, key string) {
	h.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		h.Set("X-Api-Key", key)
	}
}

func anthropicAnswer(body []byte) (text string, used *stream.Tokens, err error) {
	var reply struct {
		Content []struct{ Text string }
		Usage   *stream.AnthropicUsage
	}
	err = json.Unmarshal(body, &reply)
	for _, block := range reply.Content {
		text += block.Text
	}
	return text, (*stream.Tokens)(reply.Usage), err
}

// openAIEndpoint adds /v1 to a bare host, which is how Ollama and LM Studio show their addresses.
func openAIEndpoint(base string) string {
	if strings.Count(base, "/") == len("//") {
		base += "/v1"
	}
	return base + "/chat/completions"
}

func signOpenAI(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func openAIAnswer(body []byte) (text string, used *stream.Tokens, err error) {
	var reply struct {
		Choices []struct{ Message message }
		Usage   *struct {
			Input   int64 `json:"prompt_tokens"` // with the cache
			Output  int64 `json:"completion_tokens"`
			Details struct {
				Cached int64 `json:"cached_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	err = json.Unmarshal(body, &reply)
	if len(reply.Choices) > 0 {
		text = reply.Choices[0].Message.Content
	}
	if u := reply.Usage; u != nil {
		used = &stream.Tokens{Input: max(0, u.Input-u.Details.Cached), Output: u.Output, CacheRead: u.Details.Cached}
	}
	return text, used, err
}
