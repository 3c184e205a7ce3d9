package warden

import (
	"slices"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/spec"
)

// Mask hides the secrets that walle knows, and those that the text itself marks as
// such: NAME=value with a secret's name, a URL's password, and a bearer token.
func (w *Warden) Mask(text string) string { return w.masker(text)(text) }

// masker returns what hides the known secrets, and those that source marks.
func (w *Warden) masker(source string) func(string) string {
	var entries []string
	unquoted := strings.ReplaceAll(strings.ReplaceAll(source, `"`, ""), "'", "")
	fields := strings.FieldsFunc(unquoted, func(r rune) bool { return strings.ContainsRune(" \t\r\n;`", r) })
	for i, field := range fields {
		if i > 0 && strings.HasSuffix(strings.ToLower(fields[i-1]), "bearer") {
			field = "TOKEN=" + field
		}
		if strings.Contains(field, "://") {
			entries = append(entries, "URL="+field)
		}
		// A variable's name is no secret, and a person needs to see it.
		if name, value, _ := strings.Cut(field, "="); !strings.HasPrefix(value, "$") && !strings.Contains(name, "/") {
			entries = append(entries, field)
		}
	}
	marked := mask.New(mask.Secrets(entries, nil))
	return func(text string) string { return marked.String(w.known().String(w.Masker.String(text))) }
}

// maskReason also drops the word at which the gate cut a quotation short, since half
// a secret cannot be recognised.
func (w *Warden) maskReason(q Question, d gate.Decision) gate.Decision {
	source := strings.Join(append([]string{q.Call.Input}, q.Others...), "\n")
	hide := w.masker(source)
	d.Reason = w.Mask(hide(d.Reason))
	if parts := strings.Split(d.Reason, "…"); len(parts) > 1 && hide(source) != source {
		for i, part := range parts[:len(parts)-1] {
			parts[i] = part[:strings.LastIndexAny(part, " `")+1]
		}
		d.Reason = strings.Join(parts, "…")
	}
	return d
}

func knownSecrets(p spec.Policy, s spec.Settings) func() *mask.Masker {
	return sync.OnceValue(func() *mask.Masker {
		return environ.Masker(&spec.Job{Agent: &spec.Agent{Routes: slices.Concat(p.Verifier.Routes, p.Rescue)}}, s)
	})
}
