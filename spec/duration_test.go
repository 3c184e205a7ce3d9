package spec_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s":               90 * time.Second,
		"15 min":            15 * time.Minute,
		"15 MIN":            15 * time.Minute,
		"1h30m":             90 * time.Minute,
		"1H30M":             90 * time.Minute,
		"1 hour 30 minutes": 90 * time.Minute,
		"1.5h":              90 * time.Minute,
		".5d":               12 * time.Hour,
		"2d":                48 * time.Hour,
		"1 Week":            168 * time.Hour,
		" 2 hours\t":        2 * time.Hour,
		"250ms":             250 * time.Millisecond,
		"0s":                0,
	} {
		if got, err := spec.ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseDurationSaysTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "a number and a unit",
		"soon":                  "a number and a unit",
		"1.2.3s":                "a number and a unit",
		"1,5h":                  "a number and a unit",
		"1h-5m":                 "a number and a unit",
		"30":                    "write 30s, 30m, 30h or 30d",
		"1h30":                  "30 needs a unit",
		"-5m":                   "remove the minus sign",
		"1M":                    "write 1m for minutes",
		"2 months":              "30d",
		"1y":                    "365d",
		"3 fortnights":          `unknown unit "fortnights"`,
		"99999999999999999999s": "under 292 years",
		"20000w":                "under 292 years",
		"15000w 15000w":         "under 292 years",
	} {
		if _, err := spec.ParseDuration(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseDuration(%q): %v; want an error with %q", text, err, want)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"90s", "15 min", "1h30m", "1.5h", "2d", "1M", "-1s", "15000w1000w"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := spec.ParseDuration(text)
		if err != nil {
			return
		}
		if std, err := time.ParseDuration(text); got < 0 || err == nil && std != got {
			t.Fatalf("%q is %v; package time says %v", text, got, std)
		}
		again := fmt.Sprintf("%dms", got.Milliseconds())
		if d, err := spec.ParseDuration(again); err != nil || d != got.Truncate(time.Millisecond) {
			t.Fatalf("%q is %v, but %q is %v, %v", text, got, again, d, err)
		}
	})
}
