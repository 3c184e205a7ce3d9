package words

import (
	"strings"

	"github.com/xrash/smetrics"
)

// SplitHint parts what an error says went wrong from its next step, if it has one.
func SplitHint(err error) (cause, hint string) {
	cause, hint, _ = strings.Cut(err.Error(), "\n  hint: ")
	return cause, hint
}

// Nearest returns the word that a mistyped one was probably meant to be, or "".
func Nearest(typed string, known []string) string {
	best, fewest := "", min(3, len(typed)/2+1)
	for _, word := range known {
		if edits := smetrics.WagnerFischer(typed, word, 1, 1, 1); edits < fewest {
			best, fewest = word, edits
		}
	}
	return best
}
