package shell

import (
	"path"
	"strings"
)

// Among reports whether text matches any in a list of globs, parted by spaces. A star
// crosses slashes. Lists are strings so that tables of them cost nothing until used.
func Among(text, globs string) bool {
	for globs != "" {
		var glob string
		glob, globs, _ = strings.Cut(globs, " ")
		switch {
		case glob == "", glob[0] != '*' && glob[0] != '[' && !strings.HasPrefix(text, glob[:1]): // nearly all end here
		case strings.IndexByte(glob, '[') < 0 && strings.IndexByte(glob, '?') < 0:
			if Wildcard(glob, text) {
				return true
			}
		default:
			if ok, _ := path.Match(strings.ReplaceAll(glob, "/", boundary), strings.ReplaceAll(text, "/", boundary)); ok {
				return true
			}
		}
	}
	return false
}

// Wildcard matches text against a pattern in which a star stands for anything.
func Wildcard(pattern, text string) bool {
	start, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, start)
	if !starred {
		return ok && text == ""
	}
	for ok {
		var piece string
		if piece, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
