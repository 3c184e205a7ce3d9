package spec

import "testing"

func TestHostsThatShareAJobShareItsZone(t *testing.T) {
	const local = "run: x\ntimezone: Local\n"
	set := files{
		"settings.yaml": "kind: Settings\ntimezone: UTC\nfleet: {endpoints: [http://127.0.0.1:1]}",
		"any.yaml":      local + "schedule: 0 3 * * *",
		"each.yaml":     local + "schedule: 0 3 * * *\nhosts: each",
		"every.yaml":    local + "schedule: every 1h",
		"one.yaml":      local + "schedule: 0 3 * * *\nhosts: a",
		"two.yaml":      local + "schedule: 0 3 * * *\nhosts: [a, b]",
		"zoned.yaml":    "run: x\nschedule: 0 3 * * *",
	}.load(t)
	equal(t, roster(set), "any! each every one two! zoned")
	mentions(t, report(set), "any.yaml:3: schedule is in each host's local time")
}
