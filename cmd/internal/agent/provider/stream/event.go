// Package stream reads what Claude Code, Codex and Gemini CLI print, and turns
// it into one kind of event. It starts nothing and keeps no history.
package stream

import (
	"encoding/json"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
)

// A Kind is what an Event tells.
type Kind int

// The kinds, each with the fields that it sets.
const (
	Started  Kind = iota + 1 // Session, and Model if the CLI says
	Said                     // Text: a whole message of the agent's
	Saying                   // Text: the next piece of one
	Called                   // Tool, and Text: its command, path or URL
	Returned                 // Text, Failed
	Warned                   // Text
	Retrying                 // Text
	Metered                  // Response and Tokens: a later figure for a response replaces an earlier one
	Limited                  // Until: when a plan's allowance comes back
	Ended                    // Failed, Text, Status, Class and Total, as far as the CLI says
)

// An Event is one thing that happened in a launch.
type Event struct {
	Kind           Kind
	Session, Model string
	Tool, Text     string
	Failed         bool
	Response       string
	Tokens         Tokens
	Until          time.Time
	Status         int       // of the HTTP request that failed
	Class          run.Class // where the CLI gives a code for the failure
	Total          *Total
}

// Tokens are counted apart, since each kind has its own price.
type Tokens struct {
	Input, Output         int64 // Input leaves out the cache
	CacheRead, CacheWrite int64
}

// Plus returns the sum.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// A Total is the CLI's own account of a launch.
type Total struct {
	Tokens
	CostUSD    *float64
	Guessed    bool // the CLI does not know the model, and priced it as another
	Cumulative bool // it includes the session's earlier launches
}

// Parse returns the events in a line of any of the three CLIs, and whether it is
// such a line. Many of them hold no event.
func Parse(line []byte) (events []Event, ok bool) {
	var head struct {
		Type    string `json:"type"`
		Subtype string `json:"subtype"`
		Session string `json:"session_id"`
		Time    string `json:"timestamp"`
	}
	if len(line) == 0 || line[0] != '{' || json.Unmarshal(line, &head) != nil {
		return nil, false
	}
	switch {
	case head.Type == "init":
		return gemini(line)
	case head.Session != "", head.Subtype != "", head.Type == "rate_limit_event":
		return claude(line)
	case head.Time != "":
		return gemini(line)
	}
	return codex(line)
}

// decode fills in what it can, so that a field that changes its type in a later
// release of a CLI does not cost the rest of the line.
func decode[T any](line []byte) (v T) {
	_ = json.Unmarshal(line, &v)
	return v
}

// subject returns the part of a tool's input that a person would ask about: the
// command, path, URL or query.
func subject(input json.RawMessage) string {
	in := decode[struct {
		Command  string `json:"command"`
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		URL      string `json:"url"`
		Path     string `json:"path"`
		Dir      string `json:"dir_path"`
		Query    string `json:"query"`
		Pattern  string `json:"pattern"`
		Prompt   string `json:"prompt"`
	}](input)
	for _, s := range []string{in.Command, in.File, in.Notebook, in.URL, in.Pattern, in.Path, in.Dir, in.Query, in.Prompt} {
		if s != "" {
			return s
		}
	}
	return string(input)
}
