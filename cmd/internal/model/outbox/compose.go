package outbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/words"
)

// inFull is how many alerts one message can quote in full and still fit a phone.
const inFull = 3

// Headline says in a few words what a notice is about.
func Headline(n event.Notice) string {
	what := strings.ReplaceAll(strings.TrimPrefix(string(n.Type), "skill_"), "_", " ")
	if n.Job == "" {
		return what
	}
	return n.Job + ": " + what
}

// Compose makes one message of any number of notices, with what needs a person first.
func Compose(host string, notices []event.Notice) (title, text string) {
	about := Headline(notices[0])
	if len(notices) > 1 {
		about = words.Count(len(notices), "alert")
	}
	title = fmt.Sprintf("walle on %s: %s", host, about)
	parts := []string{title}
	urgent := slices.DeleteFunc(slices.Clone(notices), func(n event.Notice) bool { return n.Type != event.NeedsYou })
	rest := slices.DeleteFunc(slices.Clone(notices), func(n event.Notice) bool { return n.Type == event.NeedsYou })
	for i, n := range append(urgent, rest...) {
		switch {
		case len(notices) == 1:
			parts = append(parts, body(n))
		case len(notices) <= inFull:
			parts = append(parts, "\n"+Headline(n), body(n))
		case i < min(len(urgent), inFull):
			parts = append(parts, Headline(n)+": "+body(n))
		default:
			parts = append(parts, Headline(n)+": "+words.Line(n.Message, 160))
		}
	}
	if len(notices) > inFull {
		parts = append(parts, "next: walle status")
	}
	return title, strings.Join(parts, "\n")
}

func body(n event.Notice) string {
	if n.Next == "" {
		return n.Message
	}
	return n.Message + "\nnext: " + n.Next
}
