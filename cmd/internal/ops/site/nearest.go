package site

import "github.com/xrash/smetrics"

// Nearest returns the word that a mistyped one was probably meant to be, or "".
func Nearest(typed string, words []string) string {
	best, fewest := "", min(3, len(typed)/2+1)
	for _, word := range words {
		if edits := smetrics.WagnerFischer(typed, word, 1, 1, 1); edits < fewest {
			best, fewest = word, edits
		}
	}
	return best
}
