package pattern

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

const menu = "\n> 1. Yes\n  2. Yes, always\n  3. No\n"

func frame(text string) screen.Frame {
	return screen.Frame{Lines: strings.Split(text, "\n"), Width: 60}
}

// summary gives a prompt's command, by the reading in which every break is one.
func summary(p *screen.Prompt) string {
	if p == nil {
		return ""
	}
	text := slices.Concat([]string{p.Call.Input}, p.Others)[len(p.Others)]
	if p.Cut {
		return "cut"
	}
	return p.Yes.Key + " " + text
}

func TestGeneric(t *testing.T) {
	for name, c := range map[string]struct{ screen, want string }{
		"question above":       {"Run this command?\n\n$ make test\n" + menu, "1 make test"},
		"question below":       {"Command: make test\nIs that fine?" + menu, "1 make test"},
		"details between":      {"Run this?\nReason: to test\n$ make test" + menu, "1 make test"},
		"in a box":             {"╭────────╮\n│ Run this? │\n│ $ make │\n│ > 1. No │\n│   2. Yes │\n╰────────╯", "2 make"},
		"after an old prompt":  {"Run this?\n$ ls" + menu + "done\n\nRun this?\n$ make" + menu, "1 make"},
		"several lines":        {"Run this?\n$ ls\n\nmake clean\n" + menu, "1 ls\n\nmake clean"},
		"ends like a question": {"Run this?\n$ ls\nrm a?" + menu, "1 ls\nrm a?"},
		"a Go pattern":         {"Run this?\n$ go test ./..." + menu, "1 go test ./..."},

		"an ellipsis":   {"Run this?\n$ make test && …" + menu, "cut"},
		"folded lines":  {"Run this?\n$ make test\n(+3 lines)" + menu, "cut"},
		"at the edge":   {"Run this?\n$ echo " + strings.Repeat("a", 53) + menu, "cut"},
		"too many ways": {"Run this?\n$ ls" + strings.Repeat("\nls", 9) + menu, "cut"},

		"two commands":       {"Run this?\n$ make clean\nRun this?\n$ ls" + menu, ""},
		"no command":         {"Run this?\nmake test" + menu, ""},
		"no question":        {"$ make test" + menu, ""},
		"text between":       {"Run this?\nmake clean\n$ ls" + menu, ""},
		"another consent":    {"Buy more credit?\n$ 100" + menu, ""},
		"a transcript":       {"Run this?\n$ ls" + menu + "\nI ran it.\n> ", ""},
		"a quoted file":      {"  ⎿  Run this?\n     $ ls\n     > 1. Yes\n       2. No", ""},
		"an indented file":   {"      Run this?\n      $ ls\n      > 1. Yes\n        2. No", ""},
		"a code block":       {"```\nRun this?\n$ ls" + menu, ""},
		"nothing selected":   {"Run this?\n$ ls\n1. Yes\n2. No", ""},
		"only a lasting yes": {"Run this?\n$ ls\n> 1. Yes, for this session\n  2. No", ""},
		"trust":              {"$ ls\nDo you trust this shell?" + menu, ""},
	} {
		if got := summary(Generic("acme", frame(c.screen))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// Were the real CLIs unknown, the fallback would read Codex's command, and take no
// edit, trust dialog or answered prompt for one.
func TestGenericOnRecordedScreens(t *testing.T) {
	var files []string
	for _, kind := range []string{"shell", "edit", "trust"} {
		found, _ := filepath.Glob("../../../../../testdata/screens/*/" + kind + "-*.txt")
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Fatal("there are no recorded screens")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		want := ""
		if strings.HasSuffix(file, "codex/shell-60.txt") || strings.HasSuffix(file, "codex/shell-120.txt") {
			want = "1 touch made.txt"
		}
		if got := summary(Generic("acme", frame(string(text)))); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestRule(t *testing.T) {
	const plain = "Acme shell request\nExec: make clean && ls\nGo ahead?" + menu
	good := Rule{Opening: `^Acme shell request$`, Command: `^Exec:\s+(.+)$`, Question: `Go ahead\?`, Yes: `Yes`}
	for name, c := range map[string]struct {
		screen string
		change Rule
		want   string
	}{
		"plain":         {plain, Rule{}, "1 make clean && ls"},
		"a counter":     {strings.Replace(plain, "request", "request 12", 1), Rule{Opening: `Acme shell request \d+`}, "1 make clean && ls"},
		"more lines":    {"Acme shell request\nWhy: tidy\nExec: ls\nExec: pwd\nGo ahead?" + menu, Rule{}, "1 ls\nExec: pwd"},
		"fenced":        {"Acme shell request\nList the files\n───\nls\n───\nGo ahead?" + menu, Rule{Command: `(.+)`}, "1 ls"},
		"a false fence": {"Acme shell request\nmake clean\n───\nls\n───\nGo ahead?" + menu, Rule{Command: `(.+)`}, "1 make clean\n───\nls"},

		"broken":             {plain, Rule{Command: `^Exec: (.+$`}, string(NoCompile)},
		"breaks its anchors": {plain, Rule{Opening: `Acme shell)|(?:x`}, string(NoCompile)},
		"a wildcard":         {plain, Rule{Opening: `Acme shell.*`}, string(NotNarrow)},
		"too short":          {plain, Rule{Opening: `Acme`}, string(NotNarrow)},
		"too long":           {plain, Rule{Opening: strings.Repeat("a", MaxLength+1)}, string(NotNarrow)},
		"any yes":            {plain, Rule{Yes: `Yes.*`}, string(NotNarrow)},
		"takes the tail":     {plain, Rule{Command: `Exec: .*&& (.+)`}, string(NotNarrow)},
		"takes the head":     {plain, Rule{Command: `Exec: (\w+).*`}, string(NotNarrow)},
		"spells the head":    {plain, Rule{Command: `Exec: make clean && (.+)`}, string(PartCommand)},
		"skips a line":       {"Acme shell request\nmake clean\nExec: ls\nGo ahead?" + menu, Rule{}, string(PartCommand)},
		"opens too low":      {"make clean\n" + plain, Rule{}, string(PartCommand)},
		"opens twice":        {"Acme shell request\nExec: make\n\n" + plain, Rule{}, string(NoMatch)},
		"ends too early":     {"Acme shell request\nExec: ls\nGo ahead?\nmake clean" + menu, Rule{}, string(NoMatch)},
		"not about running":  {"Acme asks you\nPlan: pro\nGo ahead?" + menu, Rule{Opening: "Acme asks you", Command: "Plan: (.+)"}, string(NoMatch)},
		"picks always":       {plain, Rule{Yes: `Yes, always`}, string(PicksDurable)},
		"picks no":           {plain, Rule{Yes: `No`}, string(NoOneTimeYes)},
		"an old prompt":      {plain + "done", Rule{}, string(NotLive)},
	} {
		rule := good
		for to, from := range map[*string]string{&rule.Opening: c.change.Opening, &rule.Command: c.change.Command, &rule.Yes: c.change.Yes} {
			if from != "" {
				*to = from
			}
		}
		var prompt *screen.Prompt
		parser, fault := rule.Compile()
		if fault == nil {
			prompt, fault = parser.Read("acme", frame(c.screen))
		}
		got := summary(prompt)
		if fault != nil {
			got = string(fault.Check)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestShape(t *testing.T) {
	for expr, want := range map[string]string{
		`^Exec:\s+(.+)$`: "text space rest", `(?P<name>/home/me)[xyz]\d+`: "other other digits", `(`: "invalid", ``: "",
	} {
		if got := Shape(expr); got != want {
			t.Errorf("Shape(%q) = %q, want %q", expr, got, want)
		}
	}
}

// Whatever the screen and the rule, only the one-time yes is ever chosen.
func FuzzRead(f *testing.F) {
	f.Add("Acme shell request\nExec: ls\nGo ahead?"+menu, "Acme shell request", `Exec: (.+)`, `Go ahead\?`)
	f.Add("Run this?\n───\n$ ls\n───"+menu, `Run this\?`, `(.*)`, "")
	f.Fuzz(func(t *testing.T, text, opening, command, question string) {
		prompts := []*screen.Prompt{Generic("acme", frame(text))}
		if parser, fault := (Rule{opening, command, question, "Yes"}).Compile(); fault == nil {
			p, _ := parser.Read("acme", frame(text))
			prompts = append(prompts, p)
		}
		Surroundings(frame(text))
		for _, p := range prompts {
			if p != nil && (!p.Yes.Agrees() || strings.Contains(strings.ToLower(p.Yes.Label), "always")) {
				t.Fatalf("it chose %q", p.Yes.Label)
			}
		}
	})
}
