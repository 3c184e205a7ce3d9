package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	quick "github.com/segmentio/encoding/json"
)

const (
	version = 1

	// header starts every record that has fields, unless it was reformatted.
	header = `{"version":1,"`
)

// encode returns v as one line of JSON, with the version as its first field.
// Indenting it would cost a short job a tenth of its time.
func encode[T any](v *T) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, fmt.Errorf("cannot store a %T: %w", *v, err)
	}
	if bytes.Equal(buf.Bytes(), []byte("{}\n")) {
		return fmt.Appendf(nil, "{\"version\":%d}\n", version), nil
	}
	fields, ok := bytes.CutPrefix(buf.Bytes(), []byte(`{"`))
	if !ok || hasVersion(buf.Bytes()) {
		return nil, fmt.Errorf(`cannot store a %T: a record must be a JSON object with no "version" of its own`, *v)
	}
	return append([]byte(header), fields...), nil
}

func hasVersion(object []byte) bool {
	var fields map[string]json.RawMessage
	return bytes.Contains(object, []byte(`"version":`)) && json.Unmarshal(object, &fields) == nil && fields["version"] != nil
}

// decode returns the record that was read from path, or else a *CorruptError or
// a *NewerError.
func decode[T any](path string, data []byte) (T, error) {
	var v, zero T
	body, found, err := cutVersion(data)
	if found > version {
		return zero, &NewerError{Path: path, Version: found}
	}
	// Decoding was a sixth of a short run, and this is five times as quick. The
	// standard library still has the last word on what is corrupt.
	if err == nil && quick.Unmarshal(body, &v) != nil {
		v = zero
		err = json.Unmarshal(body, &v)
	}
	if err != nil {
		return zero, &CorruptError{Path: path, Err: err}
	}
	return v, nil
}

// cutVersion splits a record into its version and an object of its other fields.
func cutVersion(data []byte) (body []byte, found int, err error) {
	if rest, ok := bytes.CutPrefix(data, []byte(header)); ok {
		return append([]byte(`{"`), rest...), version, nil
	}
	switch start := bytes.TrimSpace(data); {
	case len(start) == 0:
		return nil, 0, errors.New("it is empty")
	case start[0] == 0:
		return nil, 0, errors.New("it holds NUL bytes")
	case start[0] != '{':
		return nil, 0, errors.New("it is not a JSON object")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, 0, err
	}
	if json.Unmarshal(fields["version"], &found) != nil || found < 1 {
		return nil, 0, errors.New(`it has no valid "version"`)
	}
	delete(fields, "version")
	body, err = json.Marshal(fields)
	return body, found, err
}
