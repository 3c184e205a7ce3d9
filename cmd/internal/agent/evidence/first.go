package evidence

import (
	"regexp"
	"strconv"
)

// Extract reads a failed check.
func Extract(c Check) (f Failure, concrete bool) {
	if c.ExitCode == 127 {
		return Failure{Category: EnvironmentError, Error: c.Output}, true
	}
	m := regexp.MustCompile(`([\w./-]+):(\d+): .*`).FindStringSubmatch(c.Output)
	if m == nil {
		return Failure{Category: RuntimeError}, false
	}
	n, _ := strconv.Atoi(m[2])
	return Failure{Category: TestAssertion, Error: m[0], Places: []Place{{m[1], n}}}, true
}

// Fingerprint is equal for the same error.
func (f Failure) Fingerprint() string { return f.Error }

// Narrow gives a command that runs only the first failing test.
func Narrow(string, Failure) (command string, ok bool) { return "", false }
