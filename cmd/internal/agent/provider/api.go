package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider/fault"
	"github.com/walle/walle/cmd/internal/model/run"
)

const (
	callTimeout = 10 * time.Minute // a local model can be this slow
	maxBody     = 8 << 20
)

func (a api) call(ctx context.Context, r Request) Result {
	key := strings.TrimSpace(r.environment().Get(keyName(r.Route.Provider)))
	request, err := a.request(ctx, r, key)
	if err != nil {
		return failure(run.ModelUnavailable, fmt.Sprintf("%v; correct the Provider's base_url", err))
	}
	// A redirect would carry the key to wherever it points.
	client := http.Client{Timeout: callTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return unanswered(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	if err != nil {
		return unanswered(ctx, err)
	}
	if complaint, failed := errorIn(body); failed || response.StatusCode != http.StatusOK {
		return refused(response, withoutKey(complaint, key))
	}
	return a.answered(r, body)
}

func (a api) request(ctx context.Context, r Request, key string) (*http.Request, error) {
	body, err := json.Marshal(question{r.Route.Model, a.maxTokens, []message{{"user", r.Prompt}}})
	if err != nil {
		return nil, err
	}
	url := a.endpoint(strings.TrimRight(cmp.Or(r.Route.Provider.BaseURL, a.baseURL), "/"))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	a.sign(request.Header, key)
	return request, nil
}

func (a api) answered(r Request, body []byte) (result Result) {
	text, tokens, err := a.answer(body)
	switch text = strings.TrimSpace(text); {
	case len(body) > maxBody:
		result = failure(run.WorkerDied, fmt.Sprintf("the answer is over %d MiB", maxBody>>20))
	case err != nil:
		result = failure(run.WorkerDied, fmt.Sprintf("the answer cannot be read: %v; check the Provider's type and base_url", err))
	case text == "":
		result = failure(run.WorkerDied, "the answer is empty")
	case ranOut(body):
		text += "\n[cut at the limit on output tokens]"
	}
	if tokens != nil {
		result.Usage = usageOf(*tokens, r.Route)
	}
	result.Text, result.Usage.Turns, result.Usage.Incomplete = text, new(1), tokens == nil
	r.see(result.Progress)
	return result
}

// ranOut reports whether either API says that the model was stopped in mid-answer.
func ranOut(body []byte) bool {
	var reply struct {
		Reason  string `json:"stop_reason"`
		Choices []struct {
			Reason string `json:"finish_reason"`
		}
	}
	_ = json.Unmarshal(body, &reply) // if it does not say, it was not
	return reply.Reason == "max_tokens" || len(reply.Choices) > 0 && reply.Choices[0].Reason == "length"
}

func unanswered(ctx context.Context, err error) (r Result) {
	timeout, isNet := errors.AsType[net.Error](err)
	switch {
	case ctx.Err() != nil:
		r = cutOff(ctx, true)
	case isNet && timeout.Timeout():
		r = failure(run.Timeout, err.Error())
	default:
		r = failure(run.Network, err.Error())
	}
	// Once there was a connection, the model may have worked and be billed.
	op, ok := errors.AsType[*net.OpError](err)
	r.Usage.Incomplete = !ok || op.Op != "dial"
	return r
}

func refused(response *http.Response, complaint string) Result {
	status := response.StatusCode
	if status/100 == 3 {
		complaint = "it redirects to " + response.Header.Get("Location") + "; correct the Provider's base_url"
	}
	class := cmp.Or(fault.Classify(status, complaint), run.ProviderUnavailable)
	r := failure(class, withDetail(fmt.Sprintf("HTTP %d", status), complaint))
	r.RetryAfter = cmp.Or(retryAfter(response.Header.Get("Retry-After")), fault.Wait(complaint))
	return r
}

// errorIn returns the words of a body, and whether they are an error's. Some
// gateways send those with status 200.
func errorIn(body []byte) (complaint string, failed bool) {
	var plain struct{ Error string }
	if json.Unmarshal(body, &plain) == nil && plain.Error != "" {
		return plain.Error, true
	}
	var full struct {
		Error struct{ Message, Type, Code string }
	}
	_ = json.Unmarshal(body, &full) // some servers give the code as a number
	if full.Error.Message == "" {
		return strings.ToValidUTF8(string(body[:min(len(body), tailSize)]), ""), false
	}
	if code := cmp.Or(full.Error.Code, full.Error.Type); code != "" {
		return full.Error.Message + " (" + code + ")", true
	}
	return full.Error.Message, true
}

func withoutKey(text, key string) string {
	if len(key) < 8 { // a placeholder for a local server, and perhaps an ordinary word
		return text
	}
	return strings.ReplaceAll(text, key, "***")
}

func retryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return seconds(time.Until(at).Seconds())
	}
	s, _ := strconv.ParseFloat(header, 64)
	return seconds(s)
}
