package memory

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/walle/walle/cmd/internal/model/words"
)

// A crystal is the arguments of CRYSTALIUM's commit tool.
type crystal struct {
	Layer      string     `json:"layer"`
	Payload    payload    `json:"payload"`
	Provenance provenance `json:"provenance"`
}

type payload struct {
	Summary    string `json:"summary"` // the only text that the server searches
	Scope      scope  `json:"scope"`
	ClaimID    string `json:"claim_id"`
	Category   string `json:"failure_category"`
	Context    string `json:"context"`
	RootCause  string `json:"root_cause"`
	Prevention string `json:"prevention"`
	Domain     string `json:"domain"`
}

type scope struct {
	Project string `json:"project"`
}

type provenance struct {
	Source      string `json:"source"`
	AuthorAgent string `json:"author_agent"`
	TaskID      string `json:"task_id"`
	CreatedAt   string `json:"created_at"`
}

func crystalOf(c Claim) crystal {
	project, source := filepath.Base(c.Project), "verified_agent"
	if c.State == Attested {
		source = "human"
	}
	summary := c.Category + " in " + cmp.Or(c.Domain, project) + ": " + c.RootCause
	if c.Prevention != "" {
		summary += " Prevention: " + c.Prevention
	}
	return crystal{
		Layer: "semantic",
		Payload: payload{
			Summary: summary, Scope: scope{project}, ClaimID: c.ID,
			Category: c.Category, Context: c.Context, RootCause: c.RootCause, Prevention: c.Prevention, Domain: c.Domain,
		},
		Provenance: provenance{Source: source, AuthorAgent: "walle", TaskID: cmp.Or(c.Run, c.ID), CreatedAt: words.Time(c.ProposedAt)},
	}
}

// A receipt has a status if the server took a claim. With no status and no
// refusal, nobody knows.
type receipt struct {
	status, id string
	refused    bool
	reason     string
}

func (s *server) commit(c Claim) receipt {
	result, err := s.session.CallTool(s.ctx, &mcp.CallToolParams{Name: s.tool, Arguments: crystalOf(c)})
	if err == nil {
		r := receiptOf(result)
		return receipt{s.quote(r.status), s.quote(r.id), r.refused, s.quote(r.reason)}
	}
	// Only these codes say that the tool never ran.
	if e, ok := errors.AsType[*jsonrpc.Error](err); ok && (e.Code == jsonrpc.CodeInvalidParams || e.Code == jsonrpc.CodeMethodNotFound) {
		return receipt{refused: true, reason: s.quote(e.Message)}
	}
	s.fail(err)
	return receipt{reason: s.trouble}
}

// receiptOf knows that CRYSTALIUM reports most failures without setting isError.
// A status of pending is a claim that it holds for a person's review.
func receiptOf(result *mcp.CallToolResult) receipt {
	text := textOf(result)
	var answer struct {
		Status, ID string
		Error      json.RawMessage
	}
	_ = json.Unmarshal([]byte(text), &answer) // a field that cannot be read is empty
	switch {
	case result.IsError, answer.Status == "rejected", answer.Error != nil && string(answer.Error) != "null":
		return receipt{refused: true, reason: cmp.Or(strings.Join(strings.Fields(text), " "), "it gave no reason")}
	case answer.Status == "":
		return receipt{reason: "its answer has no status: " + text}
	}
	return receipt{status: answer.Status, id: answer.ID}
}

func textOf(result *mcp.CallToolResult) string {
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			return text.Text
		}
	}
	if result.StructuredContent == nil {
		return ""
	}
	text, _ := json.Marshal(result.StructuredContent) // it came from JSON
	return string(text)
}
