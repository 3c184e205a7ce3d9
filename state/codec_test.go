package state

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

type base struct {
	Name string    `json:"name"`
	At   time.Time `json:"at,omitzero"`
}

// mixed has each shape that walle's records use.
type mixed struct {
	base
	Count  *int            `json:"count,omitempty"`
	Cost   float64         `json:"cost,omitempty"`
	Wait   time.Duration   `json:"wait,omitempty"`
	Items  []base          `json:"items,omitzero"`
	ByName map[string]base `json:"by_name,omitempty"`
	Inner  *mixed          `json:"inner,omitempty"`
}

// The quick decoder must read a record exactly as the standard one would.
func FuzzDecode(f *testing.F) {
	whole := `name":"a\u00e9\n","at":"2027-01-04T00:00:00.5Z","count":3,"cost":0.1,"wait":60000000000,` +
		`"items":[{"name":"b"}],"by_name":{"c":{"name":"d"}},"inner":{"name":"e","items":[]}}` + "\n"
	for cut := range len(whole) + 1 {
		f.Add(whole[:cut])
		f.Add(whole[:cut] + "\x00\x00")
	}
	f.Fuzz(func(t *testing.T, fields string) {
		var want mixed
		wantErr := json.Unmarshal([]byte(`{"`+fields), &want)
		got, err := decode[mixed]("record", []byte(header+fields))
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("got error %v, want %v", err, wantErr)
		}
		text, _ := json.Marshal(got)
		if wantText, _ := json.Marshal(want); err == nil && !reflect.DeepEqual(text, wantText) {
			t.Fatalf("got %s, want %s", text, wantText)
		}
	})
}
