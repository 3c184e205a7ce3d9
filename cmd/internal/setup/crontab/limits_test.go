package crontab

import (
	"strings"
	"testing"
)

func TestACrontabHasUpTo1MiB(t *testing.T) {
	for size, want := range map[int]bool{1 << 20: true, 1<<20 + 1: false} {
		if _, err := Read(strings.NewReader(strings.Repeat("#", size))); (err == nil) != want {
			t.Errorf("%d bytes give %v", size, err)
		}
	}
}
