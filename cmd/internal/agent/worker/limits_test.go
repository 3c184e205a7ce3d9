package worker

import "testing"

func TestFiftyChangedFilesAreNamed(t *testing.T) {
	if all, some := abridged(make([]string, 50)), abridged(make([]string, 53)); len(all) != 50 || len(some) != 51 || some[50] != "and 3 more" {
		t.Errorf("50 become %q, and 53 become %q", all, some)
	}
}
