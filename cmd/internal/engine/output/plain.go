package output

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

const escape = 0x1b

// Plain returns a line without anything that a terminal would act on. Of a line
// redrawn with carriage returns, it returns the last version that is not blank.
func Plain(line []byte) string {
	for len(line) > 0 {
		start := bytes.LastIndexByte(line, '\r') + 1
		if text := strings.TrimRightFunc(printable(line[start:]), unicode.IsSpace); text != "" {
			return text
		}
		line = line[:max(start-1, 0)]
	}
	return ""
}

func printable(raw []byte) string {
	var text strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == escape:
			size = escapeLength(raw)
		case r == '\t':
			text.WriteByte(' ')
		case !unicode.IsControl(r) && (r < utf8.RuneSelf || !unicode.Is(unicode.Bidi_Control, r)):
			text.WriteRune(r)
		}
		raw = raw[size:]
	}
	return text.String()
}

// escapeLength measures the ECMA-48 sequence that raw starts with.
func escapeLength(raw []byte) int {
	if len(raw) < 2 {
		return len(raw)
	}
	switch raw[1] {
	case '[':
		return finalByteEnd(raw, 2, '?')
	case ']', 'P', 'X', '^', '_':
		// A string, ended by BEL or by another sequence.
		if end := bytes.IndexAny(raw[2:], "\a\x1b"); end >= 0 {
			return 2 + end
		}
		return len(raw)
	}
	return finalByteEnd(raw, 1, '/')
}

// finalByteEnd skips the bytes from ' ' to lastParameter, and one final byte.
func finalByteEnd(raw []byte, i int, lastParameter byte) int {
	for i < len(raw) && ' ' <= raw[i] && raw[i] <= lastParameter {
		i++
	}
	if i < len(raw) && ' ' <= raw[i] && raw[i] <= '~' {
		i++
	}
	return i
}
