package run

import "testing"

func TestParseID(t *testing.T) {
	if name, n, ok := ParseID(ID("nightly-2", 31)); name != "nightly-2" || n != 31 || !ok {
		t.Errorf("got %q, %d, %t", name, n, ok)
	}
	for _, id := range []string{"", "sync", "sync.", "sync.0", "sync.-1", "sync.1.2", "sync.needs_setup"} {
		if _, _, ok := ParseID(id); ok {
			t.Errorf("%q was taken for a run", id)
		}
	}
}
