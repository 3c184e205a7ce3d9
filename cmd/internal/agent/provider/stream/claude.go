package stream

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
)

type claudeLine struct {
	Type     string        `json:"type"`
	Subtype  string        `json:"subtype"`
	Session  string        `json:"session_id"`
	UUID     string        `json:"uuid"`
	Model    string        `json:"model"`
	Content  string        `json:"content"`
	Error    string        `json:"error"`
	Attempt  int           `json:"attempt"`
	Message  claudeMessage `json:"message"`
	Response string        `json:"api_message_id"`
	Event    struct {
		Type    string         `json:"type"`
		Message claudeMessage  `json:"message"`
		Usage   AnthropicUsage `json:"usage"`
	} `json:"event"`
	Servers []struct{ Name, Status string } `json:"mcp_servers"`
	Limit   struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`
}

type claudeMessage struct {
	ID      string         `json:"id"`
	Model   string         `json:"model"`
	Content []claudeBlock  `json:"content"`
	Usage   AnthropicUsage `json:"usage"`
}

type claudeBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text"`
	Name    string          `json:"name"`
	Input   json.RawMessage `json:"input"`
	Content json.RawMessage `json:"content"` // a string, or more blocks
	IsError bool            `json:"is_error"`
}

// AnthropicUsage is usage as Anthropic's API and Claude Code write it.
type AnthropicUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func claude(line []byte) ([]Event, bool) {
	l := decode[claudeLine](line)
	switch l.Type {
	case "system":
		return l.system(), true
	case "assistant":
		return l.Message.spoken(), true
	case "user":
		return l.Message.returned(), true
	case "stream_event":
		return l.partial(), true
	case "rate_limit_event":
		return l.limit(), true
	case "result":
		return []Event{decode[claudeResult](line).event()}, true
	}
	return nil, l.UUID != "" // a kind of line that tells nothing here, or a job's own JSON
}

func (l claudeLine) system() []Event {
	switch l.Subtype {
	case "init":
		events := []Event{{Kind: Started, Session: l.Session, Model: l.Model}}
		for _, s := range l.Servers {
			if s.Status == "failed" {
				events = append(events, Event{Kind: Warned, Text: "MCP server " + s.Name + " failed to start"})
			}
		}
		return events
	case "api_retry":
		return []Event{{Kind: Retrying, Text: fmt.Sprintf("%s, attempt %d", l.Error, l.Attempt)}}
	case "model_fallback":
		return []Event{{Kind: Retrying, Text: l.Content}}
	}
	return nil
}

// partial gives the true count of output, which whole messages lack.
func (l claudeLine) partial() []Event {
	switch l.Event.Type {
	case "message_start":
		return []Event{l.Event.Message.metered()}
	case "message_delta":
		return []Event{{Kind: Metered, Response: l.Response, Tokens: Tokens(l.Event.Usage)}}
	}
	return nil
}

// limit passes over warnings, which come before good results.
func (l claudeLine) limit() []Event {
	if l.Limit.Status != "rejected" {
		return nil
	}
	return []Event{{Kind: Limited, Until: time.Unix(l.Limit.ResetsAt, 0)}}
}

func (m claudeMessage) metered() Event {
	return Event{Kind: Metered, Response: m.ID, Tokens: Tokens(m.Usage)}
}

func (m claudeMessage) spoken() []Event {
	if m.Model == "<synthetic>" { // an error in the agent's voice, which the result repeats
		return nil
	}
	events := []Event{m.metered()}
	for _, b := range m.Content {
		switch b.Type {
		case "text":
			events = append(events, Event{Kind: Said, Text: b.Text})
		case "tool_use":
			events = append(events, Event{Kind: Called, Tool: b.Name, Text: subject(b.Input)})
		}
	}
	return events
}

func (m claudeMessage) returned() (events []Event) {
	for _, b := range m.Content {
		if b.Type != "tool_result" {
			continue
		}
		text := decode[string](b.Content)
		for _, part := range decode[[]claudeBlock](b.Content) {
			text += part.Text
		}
		events = append(events, Event{Kind: Returned, Text: text, Failed: b.IsError})
	}
	return events
}

type claudeResult struct {
	IsError bool     `json:"is_error"` // the subtype is "success" even for an API failure
	Result  string   `json:"result"`
	Errors  []string `json:"errors"`
	Status  int      `json:"api_error_status"`
	Reason  string   `json:"terminal_reason"`
	// The plain "usage" can miss the last request, and those of subagents.
	Launch  map[string]claudeModelUsage `json:"model_usage_since_last_result"`
	Session map[string]claudeModelUsage `json:"modelUsage"`
}

type claudeModelUsage struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	CostUSD    float64 `json:"costUSD"`
	CostBasis  string  `json:"costBasis"`
}

func (r claudeResult) event() Event {
	e := Event{Kind: Ended, Failed: r.IsError, Text: cmp.Or(r.Result, strings.Join(r.Errors, "; ")), Status: r.Status, Total: r.total()}
	switch r.Reason {
	case "prompt_too_long", "max_turns", "budget_exhausted":
		e.Class = run.TaskFailed
	case "hook_stopped":
		e.Failed, e.Class, e.Text = true, run.TaskFailed, "the tool hook stopped the agent"
	case "aborted_streaming", "aborted_tools":
		e.Failed, e.Class, e.Text = true, run.WorkerDied, "it was interrupted"
	}
	return e
}

func (r claudeResult) total() *Total {
	models, total := r.Launch, &Total{CostUSD: new(0.0)}
	if models == nil {
		models, total.Cumulative = r.Session, true
	}
	if models == nil {
		return nil
	}
	for _, m := range models {
		total.Tokens = total.Plus(Tokens{m.Input, m.Output, m.CacheRead, m.CacheWrite})
		total.Guessed = total.Guessed || m.CostBasis == "unknown"
		*total.CostUSD += m.CostUSD
	}
	return total
}
