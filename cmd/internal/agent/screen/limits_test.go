package screen

import (
	"slices"
	"testing"
)

func TestACommandHasUpTo4096Readings(t *testing.T) {
	const twoWays, threeWays = "&& make tests", "one two three"
	lines := slices.Repeat([]string{twoWays}, 13)
	if found, all := Readings(lines, 13); !all || len(found) != 4096 {
		t.Errorf("it has %d readings, all %t", len(found), all)
	}
	lines = append(slices.Repeat([]string{threeWays}, 8), twoWays) // 4,374, the next that there can be
	if _, all := Readings(lines, 13); all {
		t.Error("more are all read")
	}
}
