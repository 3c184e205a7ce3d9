package stream

import (
	"cmp"
	"encoding/json"

	"github.com/walle/walle/cmd/internal/model/run"
)

type geminiLine struct {
	Type       string                         `json:"type"`
	Session    string                         `json:"session_id"`
	Model      string                         `json:"model"`
	Role       string                         `json:"role"`
	Content    string                         `json:"content"`
	Message    string                         `json:"message"`
	Tool       string                         `json:"tool_name"`
	Parameters json.RawMessage                `json:"parameters"`
	Status     string                         `json:"status"`
	Output     string                         `json:"output"`
	Error      struct{ Type, Message string } `json:"error"`
	Stats      *struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
		Cached int64 `json:"cached"`
	} `json:"stats"`
}

func gemini(line []byte) ([]Event, bool) {
	switch l := decode[geminiLine](line); l.Type {
	case "init":
		return []Event{{Kind: Started, Session: l.Session, Model: l.Model}}, true
	case "message":
		if l.Role != "assistant" {
			return nil, l.Role == "user"
		}
		return []Event{{Kind: Saying, Text: l.Content}}, true
	case "tool_use":
		return []Event{{Kind: Called, Tool: l.Tool, Text: subject(l.Parameters)}}, true
	case "tool_result":
		return []Event{{Kind: Returned, Text: cmp.Or(l.Output, l.Error.Message), Failed: l.Status == "error"}}, true
	case "error":
		return []Event{{Kind: Warned, Text: l.Message}}, true
	case "result":
		return []Event{l.ended()}, true
	}
	return nil, false
}

func (l geminiLine) ended() Event {
	e := Event{Kind: Ended, Failed: l.Status != "success", Text: l.Error.Message}
	switch l.Error.Type {
	case "FatalTurnLimitedError", "FatalInputError", "FatalToolExecutionError":
		e.Class = run.TaskFailed
	case "FatalCancellationError":
		e.Class = run.WorkerDied
	case "FatalAuthenticationError":
		e.Class = run.AuthError
	}
	if s := l.Stats; s != nil {
		e.Total = &Total{Tokens: geminiTokens(s.Total, s.Input, s.Output, s.Cached)}
	}
	return e
}

// geminiTokens counts thinking as output. It is billed so, but shows only in the total.
func geminiTokens(total, input, output, cached int64) Tokens {
	return Tokens{Input: max(0, input-cached), Output: max(output, total-input), CacheRead: cached}
}

// GeminiChat returns the usage in a line of Gemini CLI's session file. Unlike its
// output, that file has a figure for every response, as it comes.
func GeminiChat(line []byte) (Event, bool) {
	l := decode[struct {
		ID     string                                        `json:"id"`
		Tokens *struct{ Total, Input, Output, Cached int64 } `json:"tokens"`
	}](line)
	if l.Tokens == nil {
		return Event{}, false
	}
	t := l.Tokens
	return Event{Kind: Metered, Response: l.ID, Tokens: geminiTokens(t.Total, t.Input, t.Output, t.Cached)}, true
}
