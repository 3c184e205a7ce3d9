package stream

import (
	"bytes"
	"encoding/json"
	"strings"
)

type codexLine struct {
	Type    string                   `json:"type"`
	Thread  string                   `json:"thread_id"`
	Message string                   `json:"message"`
	Error   struct{ Message string } `json:"error"`
	Usage   *codexUsage              `json:"usage"`
	Item    codexItem                `json:"item"`
}

type codexItem struct {
	Type      string                  `json:"type"`
	Text      string                  `json:"text"`
	Message   string                  `json:"message"`
	Command   string                  `json:"command"`
	Output    string                  `json:"aggregated_output"`
	Status    string                  `json:"status"`
	Query     string                  `json:"query"`
	Server    string                  `json:"server"`
	Tool      string                  `json:"tool"`
	Arguments json.RawMessage         `json:"arguments"`
	Changes   []struct{ Path string } `json:"changes"`
}

type codexUsage struct {
	Input      int64 `json:"input_tokens"` // with the cache
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
}

func (u codexUsage) tokens() Tokens {
	return Tokens{max(0, u.Input-u.CacheRead-u.CacheWrite), u.Output, u.CacheRead, u.CacheWrite}
}

func codex(line []byte) ([]Event, bool) {
	switch l := decode[codexLine](line); l.Type {
	case "thread.started":
		return []Event{{Kind: Started, Session: l.Thread}}, true
	case "turn.started", "item.updated":
		return nil, true
	case "item.started":
		return l.Item.started(), true
	case "item.completed":
		return l.Item.completed(), true
	case "error": // not the end of the turn, whatever it says
		if strings.HasPrefix(l.Message, "Reconnecting") {
			return []Event{{Kind: Retrying, Text: l.Message}}, true
		}
		return []Event{{Kind: Warned, Text: l.Message}}, l.Message != ""
	case "turn.failed":
		return []Event{{Kind: Ended, Failed: true, Text: l.Error.Message}}, true
	case "turn.completed":
		e := Event{Kind: Ended}
		if l.Usage != nil {
			e.Total = &Total{Tokens: l.Usage.tokens(), Cumulative: true}
		}
		return []Event{e}, true
	}
	return nil, false
}

func (i codexItem) started() []Event {
	switch i.Type {
	case "command_execution":
		return []Event{{Kind: Called, Tool: "Bash", Text: i.Command}}
	case "mcp_tool_call":
		return []Event{{Kind: Called, Tool: "mcp__" + i.Server + "__" + i.Tool, Text: subject(i.Arguments)}}
	}
	return nil
}

func (i codexItem) completed() []Event {
	returned := Event{Kind: Returned, Text: i.Output, Failed: i.Status == "failed" || i.Status == "declined"}
	switch i.Type {
	case "agent_message":
		return []Event{{Kind: Said, Text: i.Text}}
	case "error":
		return []Event{{Kind: Warned, Text: i.Message}}
	case "command_execution", "mcp_tool_call":
		return []Event{returned}
	case "web_search":
		return []Event{{Kind: Called, Tool: "WebSearch", Text: i.Query}}
	case "file_change":
		var paths []string
		for _, c := range i.Changes {
			paths = append(paths, c.Path)
		}
		return []Event{{Kind: Called, Tool: "Edit", Text: strings.Join(paths, ", ")}, returned}
	}
	return nil
}

// CodexRollout returns the usage in a line of Codex's session file. Unlike its
// output, that file has a figure for every response, as it comes.
func CodexRollout(line []byte) (Event, bool) {
	const record = "token_usage_record"
	if !bytes.Contains(line, []byte(record)) {
		return Event{}, false
	}
	l := decode[struct {
		Type    string `json:"type"`
		Payload struct {
			Response string     `json:"response_id"`
			Usage    codexUsage `json:"usage"`
		} `json:"payload"`
	}](line)
	return Event{Kind: Metered, Response: l.Payload.Response, Tokens: l.Payload.Usage.tokens()}, l.Type == record
}
