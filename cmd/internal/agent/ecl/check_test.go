package ecl

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckUpstreamExamples(t *testing.T) {
	for file, intact := range map[string]bool{
		"eidolons-ecl/conformant-handoff/scout-report.envelope.json":  true,
		"eidolons-ecl/conformant-handoff/scout-report.md":             true,
		"eidolons-ecl/over-budget-context/scout-report.envelope.json": true, // faults, but not of integrity
		"eidolons-ecl/undeclared-edge/scout-report.envelope.json":     true,
		"eidolons-ecl/missing-integrity/scout-report.envelope.json":   false,
		"junction/envelopes/apivr-completion-report.md.envelope.json": true,
		"junction/envelopes/scout-report.md.envelope.json":            true,
		"junction/envelopes/spec.md":                                  true,
	} {
		if r, err := Check(upstream(t, file)); r.OK != intact || r.Actual == nil || len(r.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", file, r, err)
		}
	}
}

func TestCheck(t *testing.T) {
	type files = map[string]string
	const text, env = "abc", "d/r.envelope.json"
	naming := func(path string) string { return string(must(Envelope(sample(), path, []byte(text)))) }
	good := naming("r.md")
	edited := func(old, next string) files { return files{"d/r.md": text, env: strings.Replace(good, old, next, 1)} }
	digest := fmt.Sprintf(`"value": "%x"`, sha256.Sum256([]byte(text)))
	mac := hmac.New(sha256.New, []byte("made-up"))
	mac.Write([]byte(text))
	signed := edited(digest, fmt.Sprintf(`"value": "%x"`, mac.Sum(nil)))
	signed[env] = strings.Replace(signed[env], `"method": "sha256"`, `"method": "hmac-sha256"`, 1)

	for name, c := range map[string]struct {
		files          files
		arg, key, want string // want is the payload found and any warning, or the error
	}{
		"beside it first":           {files{env: naming("x/r.md"), "d/r.md": text, "x/r.md": "no"}, env, "", "ok d/r.md []"},
		"then from here":            {files{env: naming("x/r.md"), "x/r.md": text, "d/x/r.md": "no"}, env, "", "ok x/r.md []"},
		"then from its folder":      {files{env: naming("x/r.md"), "d/x/r.md": text}, env, "", "ok d/x/r.md []"},
		"given the payload":         {files{env: good, "d/r.md": text}, "d/r.md", "", "ok d/r.md []"},
		"the long spelling":         {files{"r.md.envelope.json": good, "r.md": text}, "r.md", "", "ok r.md []"},
		"a renamed envelope":        {files{"e.json": good, "r.md": text}, "e.json", "", "ok r.md []"},
		"the payload that is named": {files{"a.envelope.json": good, "a.md": "no", "r.md": text}, "a.md", "", "a.md has changed"},
		"changed":                   {files{env: good, "d/r.md": "abd"}, env, "", "d/r.md has changed since"},
		"missing":                   {files{env: good}, env, "", `the payload "r.md" is missing`},
		"a folder in its place":     {files{env: good, "d/r.md/x": ""}, env, "", `the payload "r.md" is missing`},
		"no such file":              {nil, env, "", "there is no file " + env},
		"no envelope":               {files{"r.md": text}, "r.md", "", "looked for r.md.envelope.json and r.envelope.json"},
		"bad JSON":                  {files{env: "{\n\n  oops"}, env, "", env + ":3: not valid JSON"},
		"empty":                     {files{env: ""}, env, "", env + ":1: not valid JSON"},
		"other JSON":                {files{env: "{}"}, env, "", "no envelope_version"},
		"a list":                    {files{env: "[]"}, env, "", "cannot be a JSON array"},
		"too large":                 {files{env: good + strings.Repeat(" ", 1<<20)}, env, "", "over 1 MiB"},
		"a path that climbs":        {edited(`"r.md"`, `"../d/r.md"`), env, "", `"../d/r.md" is not allowed`},
		"an absolute path":          {edited(`"r.md"`, `"/r.md"`), env, "", `"/r.md" is not allowed`},
		"no digest":                 {edited(digest, `"value": ""`), env, "", "64 lower-case hex digits"},
		"digests that differ":       {edited(`"value": "b`, `"value": "c`), env, "", "integrity.value is not its sha256"},
		"another method":            {edited(`"method": "sha256"`, `"method": "md5"`), env, "", `integrity.method is "md5"`},
		"a wrong size only warns":   {edited(`"size_bytes": 3`, `"size_bytes": 4`), env, "", "ok d/r.md [the payload is 3 bytes, but its envelope says 4]"},
		"signed":                    {signed, env, "made-up", "ok d/r.md []"},
		"signed by another":         {signed, env, "other", "does not match its signature"},
		"signed, with no key":       {signed, env, "", "set ECL_HMAC_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("ECL_HMAC_KEY", c.key)
			for path, content := range c.files {
				must(0, os.MkdirAll(filepath.Dir(path), 0o700))
				must(0, os.WriteFile(path, []byte(content), 0o600))
			}
			r, err := Check(c.arg)
			got := fmt.Sprint(err)
			if r.OK {
				got = fmt.Sprintf("ok %s %v", *r.Payload, r.Warnings)
			}
			if !strings.Contains(got, c.want) || r.OK != (err == nil) || r.OK != (r.Problem == nil) {
				t.Errorf("got %s (%+v), want %s", got, r, c.want)
			}
		})
	}
}
