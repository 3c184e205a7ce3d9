package ecl

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"gopkg.in/yaml.v3"

	"github.com/walle/walle/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sample() Report {
	return Report{
		Sender: "vivi", Receiver: "vigil",
		Version: "v1.4.0-rc.1+dirty", Category: "TEST_ASSERTION", Attempts: 3, Command: "go test ./...",
		FailingTests: "TestTotal", ReflectAttempts: "1. Rounded.", LastKnownState: "On a branch.", SandboxAuthority: "The worktree.",
		Anchors: []string{"cart.go:12"}, Model: "claude/opus", At: time.Date(2027, 1, 4, 4, 0, 0, 0, time.FixedZone("", 3600)),
	}
}

func huge() Report {
	r := sample()
	r.Version, r.Model, r.LoopDetected = "devel", "", true
	r.Command = "make\n---\n\xff" + strings.Repeat("\U000E0001", 5000)
	r.FailingTests = "````text\n```\n" + strings.Repeat("é got 3, want 5\n", 5000) + "````"
	r.ReflectAttempts = strings.Repeat("世", 50000)
	for range 100 {
		r.Anchors = append(r.Anchors, strings.Repeat("deep/", 100)+"x.go:1")
	}
	return r
}

func upstream(t *testing.T, path string) string {
	t.Helper()
	return testenv.Sample(t, "ecl", path)
}

func split(t *testing.T, payload []byte) (front map[string]any, body string) {
	t.Helper()
	head, body, _ := strings.Cut(strings.TrimPrefix(string(payload), "---\n"), "\n---\n")
	if err := yaml.Unmarshal([]byte(head), &front); err != nil {
		t.Fatal(err)
	}
	return front, body
}

// validate gives the first schema the others under the names that it refers to them by.
func validate(t *testing.T, document []byte, schemas ...string) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	for _, path := range schemas {
		var schema map[string]any
		// Go's regexp has no lookahead. This says the same: no slash first, and no two dots together.
		text := strings.Replace(string(must(os.ReadFile(upstream(t, path)))), `^(?!/)(?!.*\\.\\.).+$`, `^(([^/.]|\\.[^.])(\\.?[^.])*\\.?|\\.)$`, 1)
		if err := json.Unmarshal([]byte(text), &schema); err != nil {
			t.Fatal(err)
		}
		delete(schema, "$id")
		if err := compiler.AddResource("mem:///"+filepath.Base(path), bytes.NewReader(must(json.Marshal(schema)))); err != nil {
			t.Fatal(err)
		}
	}
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		t.Fatal(err)
	}
	if err := must(compiler.Compile("mem:///" + filepath.Base(schemas[0]))).Validate(value); err != nil {
		t.Errorf("%#v", err)
	}
}

func TestValidByTheUpstreamSchemasAndContract(t *testing.T) {
	var contract struct {
		From, To  string
		Trust     string `yaml:"trust_level"`
		Artifacts []struct {
			Sections []string `yaml:"required_sections"`
		}
		Delta struct {
			Budget int `yaml:"token_budget_max"`
		} `yaml:"context_delta"`
	}
	if err := yaml.Unmarshal(must(os.ReadFile(upstream(t, "junction/contracts/vivi-to-vigil.yaml"))), &contract); err != nil {
		t.Fatal(err)
	}
	for _, r := range []Report{sample(), huge(), {Attempts: 3, Sender: "vivi", Receiver: "vigil"}} {
		payload := r.Payload()
		text := must(Envelope(r, PayloadName, payload))
		front, body := split(t, payload)
		validate(t, text, "vigil/envelope.v1.json")
		validate(t, must(json.Marshal(front)), "eidolons-ecl/profiles/vivi-repair-failed-report.v1.json", "vigil/_base-profile.v1.json")

		var e envelope
		if err := json.Unmarshal(text, &e); err != nil {
			t.Fatal(err)
		}
		if e.From.Eidolon != contract.From || e.To.Eidolon != contract.To || e.Constraints.Trust != contract.Trust ||
			e.Context.Budget != contract.Delta.Budget || e.Context.Used > e.Context.Budget {
			t.Errorf("against the contract:\n%s", text)
		}
		for _, section := range contract.Artifacts[0].Sections {
			if !strings.Contains(strings.ToLower(body), "\n## "+strings.ReplaceAll(section, "_", " ")+"\n") {
				t.Errorf("no section %s", section)
			}
		}
	}
}

func TestReportSaysWhatHappened(t *testing.T) {
	r := sample()
	r.Sender, r.Receiver = "walle", "human"
	const want = "---\neidolon: walle\nversion: 1.4.0\nkind: repair-failed-report\nstatus: escalating\ncreated_at: \"2027-01-04T03:00:00Z\"\n" +
		"failure_category: test-assertion\nattempts: 3\nlast_test_command: \"go test ./...\"\nevidence_anchors_count: 1\n---\n\n# Repair failed\n\n" +
		"## Failing tests\n\nTestTotal\n\n## Reflect attempts\n\n1. Rounded.\n\n## Last known state\n\nOn a branch.\n\n" +
		"## Sandbox authority\n\nThe worktree.\n\n## Evidence\n\n- `cart.go:12`\n"
	if got := string(r.Payload()); got != want {
		t.Errorf("payload:\n%s", got)
	}
	var e envelope
	if err := json.Unmarshal(must(Envelope(r, "r.md", []byte("abc"))), &e); err != nil {
		t.Fatal(err)
	}
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	sealed := seal{"1.0", party{"walle", "1.4.0"}, party{"human", "n/a"}, "ESCALATE", artifact{kind, "1.0", "r.md", abc, 3}, integrity{"sha256", abc}}
	if e.seal != sealed || e.Assumptions[0] != "trigger: 3-failure-same-category" || e.Trace.Model != "claude/opus" {
		t.Errorf("envelope = %+v", e)
	}
}

func TestLongSectionsShareTheBudget(t *testing.T) {
	payload := huge().Payload()
	front, body := split(t, payload)
	if len(payload) > 16000 || len(payload) < 15000 || !utf8.Valid(payload) {
		t.Errorf("%d bytes; valid UTF-8: %v", len(payload), utf8.Valid(payload))
	}
	if !strings.HasPrefix(front["last_test_command"].(string), "make\n---\n") || front["loop_detected"] != true || front["evidence_anchors_count"] != 20 {
		t.Errorf("front matter = %.100v", front)
	}
	for _, want := range []string{"\n````\n\n(Cut to fit", "世\n\n(Cut to fit", "\nOn a branch.\n", "\nThe worktree.\n", "`cart.go:12`"} {
		if !strings.Contains(body, want) {
			t.Errorf("no %q", want)
		}
	}
}

func TestNoInvalidEnvelopeIsMade(t *testing.T) {
	for _, c := range []struct {
		report Report
		name   string
		size   int
		want   string
	}{
		{Report{Attempts: 2, Sender: "a", Receiver: "b"}, "r.md", 1, "needs 3 failures"},
		{Report{Attempts: 3, Sender: "Vivi"}, "r.md", 1, `"Vivi" cannot send`},
		{Report{Attempts: 3, Sender: "a", Receiver: "a b"}, "r.md", 1, `"a b" cannot send`},
		{Report{Attempts: 3, Sender: "a", Receiver: "9"}, "r.md", 1, `"9" cannot send`},
		{sample(), "/r.md", 1, "not allowed"},
		{sample(), "a..md", 1, "not allowed"},
		{sample(), "r.md", 16001, "about 4001 tokens"},
	} {
		if _, err := Envelope(c.report, c.name, make([]byte, c.size)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want %q", err, c.want)
		}
	}
}
