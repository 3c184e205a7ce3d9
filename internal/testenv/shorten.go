package testenv

import (
	"testing"
	"time"
)

// Shorten checks that a limit is as the manual says, and cuts it until the test ends.
// It is for limits on real processes, which no fake clock reaches.
func Shorten(t *testing.T, limit *time.Duration, stated time.Duration) {
	t.Helper()
	if *limit != stated {
		t.Fatalf("the limit is %v, and the manual says %v", *limit, stated)
	}
	*limit = 100 * time.Millisecond
	t.Cleanup(func() { *limit = stated })
}
