package studio

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

// maskerOf hides what a run of j would, and what its document holds outright. The
// document is read too since an invalid job may have kept none of its keys.
func maskerOf(doc *recipefile.Document, j *spec.Job, s spec.Settings) *mask.Masker {
	known := *j
	known.Secrets = slices.Clone(j.Secrets)
	for _, name := range doc.Get("secrets").Items() {
		known.Secrets = append(known.Secrets, name.Text())
	}
	env, _ := environ.Of(j) // a missing env_file has no secrets to hide
	for _, v := range doc.Get("env").Items() {
		env = append(env, v.Key+"="+v.Text())
	}
	eachScalar(doc.Get(), nil, func(_ []string, text string) {
		for word := range strings.FieldsSeq(text) {
			if strings.Contains(word, "://") {
				env = append(env, "URL="+strings.Trim(word, `"'`))
			}
		}
	})
	return secrets.OfRun(env, &known, s)
}

func eachScalar(v *recipefile.Value, path []string, visit func(path []string, text string)) {
	if v.Is(recipefile.Scalar) {
		visit(path, v.Text())
	}
	for _, c := range v.Children {
		eachScalar(c, append(slices.Clip(path), c.Key), visit)
	}
}

func preview(doc *recipefile.Document, m *mask.Masker, problems []Problem) Preview {
	text, line := doc.Text()
	p := Preview{maskedText(text, m), line, doc.Get().JSON(m.String), []Problem{}}
	for _, problem := range problems {
		problem.Message, problem.Hint = m.String(problem.Message), m.String(problem.Hint)
		p.Problems = append(p.Problems, problem)
	}
	return p
}

// maskedText replaces secrets as values first, since escapes and folding disguise them in the text.
func maskedText(text string, m *mask.Masker) string {
	copied := recipefile.New("", text)
	doc, err := copied.At(1)
	hidden := err == nil
	if hidden {
		eachScalar(doc.Get(), nil, func(path []string, value string) {
			if masked := m.String(value); masked != value && doc.Overlay(recipefile.Set(masked, path...)) != nil {
				hidden = hidden && strings.Contains(text, strings.TrimSpace(value))
			}
		})
	}
	if !hidden {
		return "# The text is not shown, as it holds a secret that cannot be masked.\n"
	}
	return m.String(copied.Text())
}
