package words

import (
	"bytes"
	"encoding/json"
)

// JSONLine encodes v with <, > and & left as they are, for a model or for grep to read.
func JSONLine(v any) ([]byte, error) {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	err := out.Encode(v)
	return text.Bytes(), err
}
