package output

import (
	"errors"
	"io"
	"os"
	"unicode/utf8"
)

// A Part is a stretch of a log that splits no character.
type Part struct {
	Text   []byte
	Offset int64
	More   bool // there is more that can be read now
}

// ReadPart returns up to limit bytes of the log at path. A negative offset counts
// from the end. Until the log is finished only its head is read, since the rest
// may yet be rewritten.
func ReadPart(path string, offset int64, limit int, finished bool) (Part, error) {
	f, err := os.Open(path)
	if err != nil {
		return Part{}, err
	}
	defer f.Close()
	end, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return Part{}, err
	}
	if !finished {
		end = min(end, headSize)
	}
	p := Part{Offset: min(offset, end)}
	if offset < 0 {
		p.Offset = max(0, end+offset)
	}
	p.Text = make([]byte, min(int64(limit), end-p.Offset))
	if _, err := f.ReadAt(p.Text, p.Offset); err != nil && !errors.Is(err, io.EOF) {
		return Part{}, err
	}
	p.More = p.Offset+int64(len(p.Text)) < end
	for i := 1; offset < 0 && i < utf8.UTFMax && len(p.Text) > 0 && !utf8.RuneStart(p.Text[0]); i++ {
		p.Text, p.Offset = p.Text[1:], p.Offset+1
	}
	if p.More || !finished {
		p.Text = wholeRunes(p.Text)
	}
	return p, nil
}

func wholeRunes(text []byte) []byte {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
