package view

import "testing"

func TestUsageSaysWhatIsUnknown(t *testing.T) {
	for want, u := range map[string]Usage{
		"an unknown amount":                                            {},
		"1 action (unknown: tokens, cost, turns)":                      {Actions: new(1)},
		"at least 9 tokens (and 4 cached), $0.2500, 2 actions, 1 turn": {new(int64(9)), new(int64(4)), new(0.25), new(2), new(1), true},
	} {
		if got := u.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
