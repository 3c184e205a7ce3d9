package ecl

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/walle/walle/cmd/internal/model/words"
)

const sidecar = ".envelope.json"

// minAttempts is the least that a report's profile allows.
const minAttempts = 3

// A seal is the part of an envelope that Check reads, which version 2.0 shares.
type seal struct {
	Version      string    `json:"envelope_version"`
	From         party     `json:"from"`
	To           party     `json:"to"`
	Performative string    `json:"performative"`
	Artifact     artifact  `json:"artifact"`
	Integrity    integrity `json:"integrity"`
}

type envelope struct {
	seal
	MessageID   string       `json:"message_id"`
	ThreadID    string       `json:"thread_id"`
	ParentID    *string      `json:"parent_id"`
	Objective   string       `json:"objective"`
	Context     contextDelta `json:"context_delta"`
	Constraints constraints  `json:"constraints"`
	Expected    response     `json:"expected_response"`
	Assumptions []string     `json:"assumptions"`
	Trace       trace        `json:"trace"`
}

type party struct {
	Eidolon string `json:"eidolon"`
	Version string `json:"version"`
}

type artifact struct {
	Kind          string `json:"kind"`
	SchemaVersion string `json:"schema_version"`
	Path          string `json:"path"`
	SHA256        string `json:"sha256"`
	Size          int64  `json:"size_bytes"`
}

type integrity struct {
	Method string `json:"method"`
	Value  string `json:"value"`
}

type contextDelta struct {
	Budget  int      `json:"token_budget"`
	Used    int      `json:"tokens_used"`
	Handles []string `json:"input_handles"`
	Summary string   `json:"summary"`
}

type constraints struct {
	Trust string `json:"trust_level"`
}

type response struct {
	Performative string `json:"performative"`
	Shape        string `json:"shape_hint"`
}

type trace struct {
	At    string `json:"ts"`
	Host  string `json:"host"`
	Model string `json:"model"`
	Tier  string `json:"tier"`
}

// Envelope returns the sidecar for a payload that is written beside it, byte for byte, as payloadName.
func Envelope(r Report, payloadName string, payload []byte) ([]byte, error) {
	used := (len(payload) + bytesPerToken - 1) / bytesPerToken
	if err := cmp.Or(r.check(used), checkPath(payloadName)); err != nil {
		return nil, err
	}
	id, err := uuid.NewV7()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(payload)
	digest := hex.EncodeToString(sum[:])
	summary := fmt.Sprintf("%d failures of the category %s; the last check was: %s", r.Attempts, r.category(), words.Line(r.Command, 200))
	text, err := json.MarshalIndent(envelope{
		seal: seal{
			Version: "1.0", From: party{r.Sender, r.version()}, To: party{r.Receiver, "n/a"}, Performative: "ESCALATE",
			Artifact:  artifact{Kind: kind, SchemaVersion: "1.0", Path: payloadName, SHA256: digest, Size: int64(len(payload))},
			Integrity: integrity{"sha256", digest},
		},
		MessageID: id.String(), ThreadID: id.String(),
		Objective:   "Find the root cause of a " + r.category() + " failure that repeated repairs did not clear.",
		Context:     contextDelta{Budget: tokenBudget, Used: used, Handles: []string{payloadName}, Summary: summary},
		Constraints: constraints{"high"},
		Expected:    response{"PROPOSE", "root-cause-report"},
		Assumptions: []string{"trigger: 3-failure-same-category"},
		Trace:       trace{At: words.Time(r.At), Host: "walle", Model: cmp.Or(r.Model, "unknown"), Tier: "standard"},
	}, "", "  ")
	return append(text, '\n'), err
}

func (r Report) check(tokens int) error {
	for _, name := range []string{r.Sender, r.Receiver} {
		if name < "a" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return fmt.Errorf("%q cannot send or receive an envelope; use lower-case letters, digits and hyphens, starting with a letter", name)
		}
	}
	switch {
	case r.Attempts < minAttempts:
		return fmt.Errorf("an envelope needs %d failures in one category, and there were %d", minAttempts, r.Attempts)
	case tokens > tokenBudget:
		return fmt.Errorf("the payload is about %d tokens, and an envelope may carry %d", tokens, tokenBudget)
	}
	return nil
}

// checkPath is the schema's rule, which bars two dots even inside a name.
func checkPath(path string) error {
	if path == "" || strings.HasPrefix(path, "/") || strings.Contains(path, "..") {
		return fmt.Errorf(`the payload's path %q is not allowed; it must be relative, and hold no ".."`, path)
	}
	return nil
}
