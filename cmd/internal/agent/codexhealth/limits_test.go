package codexhealth

import (
	"strings"
	"testing"
)

func TestASkillOfUpTo1MiBIsRepaired(t *testing.T) {
	for size, note := range map[int]string{1 << 20: "shortened", 1<<20 + 1: "larger than 1 MiB"} {
		m := newMachine(t)
		m.write(generated, longSkill+strings.Repeat("x", size-len(longSkill)))
		wantNotes(t, m.launch(""), note, "checked 1 skill")
	}
}
