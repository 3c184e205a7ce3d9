// Package ecl writes the report that hands a failed repair to another agent, in
// version 1.0 of the ECL format, and checks a payload against its envelope. It
// writes no file, and does not decide when a repair has failed.
package ecl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"
	"gopkg.in/yaml.v3"

	"github.com/walle/walle/cmd/internal/model/words"
)

const kind = "repair-failed-report"

// The names of a report's two files.
const (
	PayloadName  = kind + ".md"
	EnvelopeName = kind + sidecar
)

// The receiver's contract allows 4,000 tokens, which ECL counts as four characters each.
const (
	tokenBudget   = 4000
	bytesPerToken = 4
	maxCommand    = 1000 // characters
	maxAnchors    = 20
)

// A Report is a repair that failed three times in one category.
type Report struct {
	Sender, Receiver string
	Version          string // walle's
	Category         string
	Attempts         int    // the failures in that category
	Command          string // the check

	FailingTests, ReflectAttempts, LastKnownState, SandboxAuthority string // Markdown

	Anchors      []string // path:line
	LoopDetected bool
	Model        string
	At           time.Time
}

type frontMatter struct {
	Eidolon      string `yaml:"eidolon"`
	Version      string `yaml:"version"`
	Kind         string `yaml:"kind"`
	Status       string `yaml:"status"`
	CreatedAt    string `yaml:"created_at"`
	Category     string `yaml:"failure_category"`
	Attempts     int    `yaml:"attempts"`
	Command      quoted `yaml:"last_test_command"`
	Anchors      int    `yaml:"evidence_anchors_count"`
	LoopDetected bool   `yaml:"loop_detected,omitempty"`
}

// quoted text stays on one line, where no "---" in it can end the front matter.
type quoted string

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(string(q), "\uFFFD")}, nil
}

func (r Report) category() string {
	return strings.ToLower(strings.ReplaceAll(words.Line(r.Category, 60), "_", "-"))
}

// version is three numbers, as ECL takes nothing else.
func (r Report) version() string {
	v := semver.Canonical("v" + strings.TrimPrefix(r.Version, "v"))
	return strings.TrimPrefix(cmp.Or(strings.TrimSuffix(v, semver.Prerelease(v)), "0.0.0"), "v")
}

// Payload returns the report as Markdown. Its longest sections are cut to keep it within the budget.
func (r Report) Payload() []byte {
	anchors := r.Anchors[:min(len(r.Anchors), maxAnchors)]
	front, _ := yaml.Marshal(frontMatter{ // strings and numbers always encode
		Eidolon: r.Sender, Version: r.version(), Kind: kind, Status: "escalating", CreatedAt: words.Time(r.At),
		Category: r.category(), Attempts: r.Attempts, Command: quoted(words.Cut(r.Command, maxCommand)),
		Anchors: len(anchors), LoopDetected: r.LoopDetected,
	})
	var evidence strings.Builder
	for _, anchor := range anchors {
		fmt.Fprintf(&evidence, "- `%s`\n", words.Line(anchor, 200))
	}
	const layout = "---\n%s---\n\n# Repair failed\n\n## Failing tests\n\n%s\n\n## Reflect attempts\n\n%s\n\n" +
		"## Last known state\n\n%s\n\n## Sandbox authority\n\n%s\n\n## Evidence\n\n%s\n"
	s := fit(tokenBudget*bytesPerToken-len(layout)-len(front),
		r.FailingTests, r.ReflectAttempts, r.LastKnownState, r.SandboxAuthority, evidence.String())
	return fmt.Appendf(nil, layout, front, s[0], s[1], s[2], s[3], s[4])
}

// fit shares room among sections. What a short one leaves goes to the longer ones.
func fit(room int, sections ...string) []string {
	order := make([]int, len(sections))
	for i, text := range sections {
		order[i], sections[i] = i, cmp.Or(strings.Trim(strings.ToValidUTF8(text, "\uFFFD"), "\n"), "None recorded.")
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(sections[a]), len(sections[b])) })
	for done, i := range order {
		sections[i] = cut(sections[i], room/(len(order)-done))
		room -= len(sections[i])
	}
	return sections
}

// cut closes a code block that it cuts into, which would otherwise swallow the headings after it.
func cut(text string, room int) string {
	const mark = "\n\n(Cut to fit the token budget.)"
	if len(text) <= room {
		return text
	}
	for end := room - len(mark); ; {
		kept := strings.ToValidUTF8(text[:max(end, 0)], "")
		if fence := openFence(kept); fence != "" {
			kept += "\n" + fence
		}
		over := len(kept) + len(mark) - room
		if over <= 0 || end <= 0 {
			return kept + mark
		}
		end -= over
	}
}

// openFence returns what would close the code block that text ends in, or "".
func openFence(text string) (fence string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			continue
		}
		rest := strings.TrimLeft(line, line[:1])
		if fence == "" {
			fence = strings.TrimSuffix(line, rest)
		} else if rest == "" && strings.HasPrefix(line, fence) {
			fence = ""
		}
	}
	return fence
}
