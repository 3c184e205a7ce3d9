package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestARecipeIsTakenAtEachBoundAndNotPastIt(t *testing.T) {
	const (
		fix   = "kind: Automation\nworkspace: {mode: worktree, path: .}\nfix: {verify: x, fix_hook: x, "
		fleet = "kind: Settings\nfleet: {endpoints: [http://127.0.0.1:2379], lease_ttl: %ds}"
	)
	for name, c := range map[string]struct {
		last, past int
		recipe     func(n int) string
	}{
		"bytes of a file": {1 << 20, 1<<20 + 1, func(n int) string { return "run: x\n" + strings.Repeat("#", n-len("run: x\n")) }},
		"bytes of aliases": {8 << 20, 8<<20 + 1, func(n int) string { // each value counts as 64 more than its text
			return fmt.Sprintf("run: x\nx-a: &a %s\nx-b: &b %s\nx-c: [%s*b]",
				strings.Repeat("a", 64<<10-64), strings.Repeat("b", n-127*64<<10-64), strings.Repeat("*a, ", 127))
		}},
		"levels of aliases": {100, 101, func(n int) string {
			return "run: x\nx-a: &a x\nx-b: " + strings.Repeat("[", n-1) + "*a" + strings.Repeat("]", n-1)
		}},
		"attempts": {20, 21, func(n int) string { return fmt.Sprintf(fix+"max_attempts: %d}", n) }},
		"tracks": {8, 9, func(n int) string {
			var tracks []string
			for i := range n {
				tracks = append(tracks, fmt.Sprintf("{name: t%d, verify: x}", i))
			}
			return fix + "tracks: [" + strings.Join(tracks, ", ") + "]}"
		}},
		"bytes of a page": {16 << 20, 16<<20 + 1, func(n int) string {
			return fmt.Sprintf("kind: Automation\nrun: x\ntrigger: {page: {url: http://127.0.0.1/, max_bytes: %d}}", n)
		}},
		"seconds of a period": {1, 0, func(n int) string { return fmt.Sprintf("run: x\nschedule: every %ds", n) }},
		"seconds of a lease":  {3, 2, func(n int) string { return fmt.Sprintf(fleet, n) }},
	} {
		if set := (files{"a.yaml": c.recipe(c.last)}).load(t); len(set.Problems) > 0 {
			t.Errorf("%d %s: %s", c.last, name, report(set))
		}
		if set := (files{"a.yaml": c.recipe(c.past)}).load(t); len(set.Problems) == 0 {
			t.Errorf("%d %s are taken", c.past, name)
		}
	}
}

func TestTheBoundsOfAFixByDefault(t *testing.T) {
	fix := validJob(t, files{"job.yaml": "kind: Automation\nworkspace: {mode: worktree, path: .}\nfix: {verify: x, fix_hook: x}"}).Phases[0].Fix
	equal(t, []int{fix.MaxAttempts, fix.MaxLines, fix.MaxFiles}, []int{5, 200, 10})
}
