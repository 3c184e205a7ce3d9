package pattern

import (
	"regexp"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

// A Rule describes one CLI's prompt, in regular expressions that each match a whole
// line. It says only where the command starts: code takes all that follows, so a
// rule cannot choose a harmless part.
type Rule struct {
	Opening  string `json:"opening"`            // the prompt's first line
	Command  string `json:"command"`            // the command's first line: a sign or label, if any, and (.+)
	Question string `json:"question,omitempty"` // the line between the command and the menu, if there is one
	Yes      string `json:"yes"`                // the label of the one-time yes
}

// A Check names what a rule must pass.
type Check string

// The checks, by the way that each fails.
const (
	NoCompile    Check = "does_not_compile"
	NotNarrow    Check = "not_narrow"
	NotLive      Check = "not_live"
	NoMatch      Check = "no_match"
	NoOneTimeYes Check = "no_one_time_yes"
	PicksDurable Check = "picks_durable"
	PartCommand  Check = "not_whole_command"
)

// A Fault is a check that failed. Its detail quotes neither the rule nor the screen.
type Fault struct {
	Check  Check
	Detail string
}

// A Parser is a Rule that compiles and is narrow.
type Parser struct{ opening, command, question, yes *regexp.Regexp }

// Compile makes the checks that need no screen.
func (r Rule) Compile() (p Parser, fault *Fault) {
	if p.opening, fault = compile("opening", r.Opening, isHeading); fault != nil {
		return Parser{}, fault
	}
	if p.command, fault = compile("command", r.Command, isCommandLine); fault != nil {
		return Parser{}, fault
	}
	if p.yes, fault = compile("yes", r.Yes, isFixed); fault != nil {
		return Parser{}, fault
	}
	if r.Question != "" {
		p.question, fault = compile("question", r.Question, isHeading)
	}
	return p, fault
}

// Read returns the live prompt in f, or the check that fails on it.
func (p Parser) Read(provider string, f screen.Frame) (*screen.Prompt, *Fault) {
	w, fault := find(provider, f)
	if fault != nil {
		return nil, fault
	}
	if fault := p.picks(w); fault != nil {
		return nil, fault
	}
	opening, end, asks := only(w.body, p.opening.MatchString), len(w.body), ""
	if p.question != nil {
		if end = lastFilled(w.body); end <= opening || !p.question.MatchString(w.body[end]) {
			return nil, &Fault{NoMatch, "the question is not the last line above the menu"}
		}
		asks = w.body[end]
	}
	if opening < 0 {
		return nil, &Fault{NoMatch, "the opening does not match exactly one line"}
	}
	if opening > 0 && w.body[opening-1] != "" && !isBorder(w.body[opening-1]) {
		return nil, &Fault{PartCommand, "text stands just above the opening, and may be part of the command"}
	}
	from, to, skip := p.span(w.body[:end], opening+1)
	prompt := w.prompt(from, to, skip)
	switch {
	case prompt == nil:
		return nil, &Fault{PartCommand, "the command does not start where the rule says"}
	case !aboutCommand(w.body[opening], w.body[from][:skip], asks):
		return nil, &Fault{NoMatch, "the prompt does not say that it is about running a command"}
	}
	return prompt, nil
}

// picks checks that the rule's yes is the one that code finds without it.
func (p Parser) picks(w widget) *Fault {
	for _, o := range w.menu.Options {
		if o != w.yes && o.Agrees() && p.yes.MatchString(o.Label) {
			return &Fault{PicksDurable, "it picks an answer that grants more than this one call"}
		}
	}
	if !p.yes.MatchString(w.yes.Label) {
		return &Fault{NoOneTimeYes, "it does not find the one-time yes"}
	}
	return nil
}

// span finds the command in lines[start:]. Only labelled details may stand before
// it, unless borders enclose it. The span is empty if there is none.
func (p Parser) span(lines []string, start int) (from, to, skip int) {
	if i := slices.IndexFunc(lines[start:], isBorder); i >= 0 && enclosed(lines[start:], i) {
		start += i
	}
	for i := start; i < len(lines); i++ {
		if lines[i] == "" || isBorder(lines[i]) {
			continue
		}
		if at := p.command.FindStringSubmatchIndex(lines[i]); at != nil {
			if sign := strings.TrimSpace(lines[i][:at[2]]); sign == "" || isSign(sign) {
				return i, len(lines), at[2]
			}
			break
		}
		if !isDetail(lines[i]) {
			break
		}
	}
	return 0, 0, 0
}

// enclosed reports whether the border at i follows at most a description, and a
// second one closes the text after it.
func enclosed(lines []string, i int) bool {
	last := lastFilled(lines)
	return last > i && slices.ContainsFunc(lines[last:], isBorder) &&
		!slices.ContainsFunc(lines[:i], func(line string) bool { return !isDetail(line) && !isProse(line, ",.'’-/()") })
}

// isSign reports whether text could not be the start of a command itself.
func isSign(text string) bool {
	label, ok := strings.CutSuffix(text, ":")
	return ok && isLabel(label) || slices.Contains([]string{"$", "%", "❯", "›", "»", "▶", "→"}, text)
}
