package warden

import (
	"slices"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
)

// Mask hides the secrets that walle knows, and those that the text itself marks as such.
func (w *Warden) Mask(text string) string { return w.masker(text)(text) }

// masker returns what hides the known secrets, and those that source marks.
func (w *Warden) masker(source string) func(string) string {
	marked := mask.New(mask.Secrets(settingsIn(source), nil))
	return func(text string) string { return marked.String(w.known().String(w.Masker.String(text))) }
}

// settingsIn spells as NAME=value all that text gives a name: variables, options,
// headers, keys in JSON, logins and URLs.
func settingsIn(text string) (settings []string) {
	unquoted := strings.NewReplacer(`":`, `: `, `\"`, "", `"`, "", "'", "", "&&", " ", "||", " ").Replace(text)
	before := ""
	for field := range strings.FieldsFuncSeq(unquoted, func(r rune) bool { return strings.ContainsRune(" \t\r\n;`", r) }) {
		add := func(name, value string) {
			if !strings.HasPrefix(value, "$") && !strings.Contains(name, "/") { // a variable's name is no secret
				settings = append(settings, name+"="+value)
			}
		}
		name, value, _ := strings.Cut(field, "=")
		add(name, value)
		if strings.Contains(field, "://") {
			add("URL", field)
		}
		switch _, password, _ := strings.Cut(field, ":"); {
		case strings.HasSuffix(strings.ToLower(before), "bearer"), before == "Basic":
			add("TOKEN", field)
		case strings.HasPrefix(field, "-p") && (strings.Contains(text, "mysql") || strings.Contains(text, "mariadb")):
			add("PASSWORD", field[len("-p"):])
		case before == "-u", before == "--user":
			add("PASSWORD", password)
		case strings.HasSuffix(before, ":"):
			value, _, _ := strings.Cut(field, ",")
			add(before[strings.LastIndexByte(before, ',')+1:], strings.TrimRight(value, "}]"))
		case strings.HasPrefix(before, "--") && !strings.Contains(before, "=") && !strings.HasPrefix(field, "-"):
			add(before, field)
		}
		before = field
	}
	return settings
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
		return secrets.OfJob(&spec.Job{Agent: &spec.Agent{Policy: p, Routes: slices.Concat(p.Verifier.Routes, p.Rescue)}}, s)
	})
}
