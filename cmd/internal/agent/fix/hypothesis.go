package fix

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

const (
	low = "LOW"

	maxAnswer = 16 << 10 // how much of the end of an answer is searched
	maxField  = 400      // characters
)

// hypothesisIn returns the last JSON object of an answer that is a hypothesis,
// whatever prose or fence is around it.
func hypothesisIn(answer string) run.Hypothesis {
	answer = answer[max(0, len(answer)-maxAnswer):]
	for end := len(answer); ; {
		if end = strings.LastIndexByte(answer[:end], '{'); end < 0 {
			return run.Hypothesis{}
		}
		var h run.Hypothesis
		// A field of the wrong type is an error, but the others are still filled in.
		_ = json.NewDecoder(strings.NewReader(answer[end:])).Decode(&h)
		if h.What == "" && h.Why == "" && h.Confidence == "" {
			continue
		}
		for _, field := range []*string{&h.What, &h.Where, &h.Why, &h.Risk, &h.Prevention} {
			*field = words.Line(*field, maxField)
		}
		h.Confidence = confidence(h.Confidence)
		return h
	}
}

// confidence returns the first level that text names.
func confidence(text string) string {
	for word := range strings.FieldsFuncSeq(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case low, "HIGH":
			return word
		case "MED", "MEDIUM":
			return "MED"
		}
	}
	return ""
}
