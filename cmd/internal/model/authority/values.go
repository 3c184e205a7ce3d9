package authority

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/walle/walle/spec"
)

// These put values into words without loss: two that differ never read the same.

func command(c spec.Command) string {
	if len(c.Argv) > 0 {
		return fmt.Sprintf("%q", c.Argv)
	}
	if strings.HasPrefix(c.Script, `["`) {
		return "sh: " + c.Script
	}
	return c.Script
}

// Proof says what a proof checks.
func Proof(p spec.Proof) string {
	text := "command " + command(p.Command)
	switch {
	case p.File != "" && p.MinBytes > 0:
		text = fmt.Sprintf("file %q of at least %d bytes", p.File, p.MinBytes)
	case p.File != "":
		text = fmt.Sprintf("file %q", p.File)
	case p.HTTP != "" && p.Status != 0:
		text = fmt.Sprintf("http %q answers %d", p.HTTP, p.Status)
	case p.HTTP != "":
		text = fmt.Sprintf("http %q answers 2xx", p.HTTP)
	}
	if p.Contains != "" {
		text += fmt.Sprintf(", containing %q", p.Contains)
	}
	return text
}

func watch(w spec.Watch) string {
	predicate := "exists"
	switch {
	case w.Changed:
		predicate = "changes"
	case w.Contains != "":
		predicate = fmt.Sprintf("contains %q", w.Contains)
	case w.Regex != "":
		predicate = fmt.Sprintf("matches %q", w.Regex)
	}
	return fmt.Sprintf("%q %s, reading up to %d bytes", w.Target, predicate, w.MaxBytes)
}

func catchUp(window time.Duration) string {
	switch window {
	case 0:
		return "skip"
	case spec.Forever:
		return "once"
	}
	return duration(window)
}

func duration(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d%time.Hour == 0:
		return fmt.Sprint(int64(d/time.Hour), "h")
	case d%time.Minute == 0:
		return fmt.Sprint(int64(d/time.Minute), "m")
	}
	return d.String()
}

func durations(list []time.Duration) string {
	var texts []string
	for _, d := range list {
		texts = append(texts, duration(d))
	}
	return items(texts)
}

func items(list []string) string {
	var texts []string
	for _, item := range list {
		if item == "" || strings.ContainsAny(item, `,"[]`) {
			item = strconv.Quote(item)
		}
		texts = append(texts, item)
	}
	return strings.Join(texts, ", ")
}

func orDefault(list []string, unset string) string {
	if list == nil {
		return unset
	}
	return "[" + items(list) + "]"
}
