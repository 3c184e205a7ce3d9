// Package view holds the read models that text, JSON and every other surface are
// made from. Their JSON is a contract: an unknown value is null, and a list never
// is. Building one changes nothing.
package view

import "time"

// A Time is written in RFC 3339, in UTC and to the second; the zero Time as null.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().Truncate(time.Second).MarshalJSON()
}

// Maybe returns nil for the zero value, which JSON then shows as null.
func Maybe[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// Or is the inverse of Maybe.
func Or[T any](v *T) (value T) {
	if v != nil {
		value = *v
	}
	return value
}

// List returns an empty list for nil.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
