package spec

import (
	"os"
	"strings"
	"testing"
)

// TestProblems holds each recipe in testdata/problems.txt to the report that follows it.
func TestProblems(t *testing.T) {
	transcript, err := os.ReadFile("testdata/problems.txt")
	must(t, err)
	for _, section := range strings.Split(string(transcript), "\n== ")[1:] {
		title, body, _ := strings.Cut(section, "\n")
		recipe, want, _ := strings.Cut(body, "=>\n")
		t.Run(title, func(t *testing.T) {
			set := files{"job.yaml": recipe, "good.yaml": "run: x"}.load(t)
			if got := report(set); got != strings.TrimSpace(want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if got := roster(set); !strings.HasSuffix(got, "good") && !strings.HasSuffix(got, "good job!") {
				t.Errorf("jobs: %s", got)
			}
		})
	}
}

func TestLegacyEncodingIsNamed(t *testing.T) {
	mentions(t, report(files{"job.yaml": "run: x\ndescription: caf\xe9 au lait\n"}.load(t)), "job.yaml:2: the text is not UTF-8")
}

func TestBadNotifyAlertsEverywhere(t *testing.T) {
	set := files{"a.yaml": "run: x\nnotify: {channels: absent}", "b.yaml": "run: x\ntimout: 1m\nnotify: {events: failed}"}.load(t)
	equal(t, set.Job("a").Notify, Notify{})
	equal(t, set.Job("b").Notify, Notify{Events: []string{"failed"}})
}
