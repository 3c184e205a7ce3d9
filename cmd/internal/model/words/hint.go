package words

import "strings"

// SplitHint parts what an error says went wrong from its next step, if it has one.
func SplitHint(err error) (cause, hint string) {
	cause, hint, _ = strings.Cut(err.Error(), "\n  hint: ")
	return cause, hint
}
