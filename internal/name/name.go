// Package name folds text into names, numbers them, and finds the name that a typo meant.
// It knows nothing of what the names stand for.
package name

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Pattern is how the schemas spell the rule for names.
const Pattern = "^[a-z0-9_-]{1,100}$"

const maxLength = 100

// Valid reports whether s fits Pattern.
func Valid(s string) bool {
	return s != "" && len(s) <= maxLength && !strings.ContainsFunc(s, foreign)
}

func foreign(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

// Fold returns the valid name closest to s, or "" if nothing of s can be kept.
func Fold(s string) string {
	if Valid(s) {
		return s
	}
	// File systems disagree on whether an accent is a character of its own.
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))
	var words []string
	for word := range strings.FieldsFuncSeq(bare, foreign) {
		if word = strings.Trim(word, "-"); word != "" {
			words = append(words, word)
		}
	}
	folded := strings.Join(words, "-")
	return folded[:min(len(folded), maxLength)]
}

// Unique numbers a name if it is taken.
func Unique(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// Hint offers the known word nearest to word, or else returns otherwise.
func Hint(word string, known []string, otherwise string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return otherwise
}

// Nearest returns the known word that word most likely stands for: a slip of
// the fingers, or else a longer or shorter form. It returns "" if none is close.
func Nearest(word string, known []string) string {
	if word == "" || len(word) > maxLength {
		return ""
	}
	word = strings.ToLower(norm.NFKC.String(word))
	best, least := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		d := distance(word, lower)
		if d > max(1, len(word)/3) || d == max(len(word), len(lower)) { // one letter is no slip for another
			if !extends(word, lower) && !extends(lower, word) {
				continue
			}
			d += maxLength
		}
		if best == "" || d < least {
			best, least = candidate, d
		}
	}
	return best
}

func extends(long, short string) bool {
	return len(short) >= 3 && (strings.HasPrefix(long, short) || strings.HasSuffix(long, short))
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b string) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
