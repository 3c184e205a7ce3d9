package toolrule

import (
	"strings"
	"testing"
)

func parse(t *testing.T, text string) Rule {
	t.Helper()
	r, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestIdle(t *testing.T) {
	for text, want := range map[string]string{
		"Read(../other/**)": `".."`, "Read({a,~/../b})": `".."`, "read_file(../a)": `".."`,
		"Read(~)": "~/", "Read(~bob/.ssh)": "~/", "Read($HOME/.ssh)": "variables", "Read(//home/${USER}/a)": "variables",
		"Read({a, b})": "spaces", `Read(".env")`: "quotes", "Read({a,!b})": "negated", "Read({a,})": "empty choice", "Read({a,b)": "close",
		"Read(a{1..3})": "choices", "Read(a, b)": "braces", "Read(a|b)": "braces", "Edit(src:*)": "/**",
		"Read(file_path:.env)": "alone", `Read(src\keys)`: "with /", "Rea*(.env)": "one tool",
		"WebFetch(domain:https://a.test/x)": "(domain:a.test)", "WebFetch(domain:host:8080)": "(domain:host)",
		"WebFetch(domain:host:*)": "port", "WebFetch(domain:a.test/*)": "(domain:a.test)", "WebFetch(domain: a.test)": "(domain:a.test)",
		"WebFetch(domain:[::1])": "(domain:::1)", "WebFetch(domain:.a.test)": "(domain:*.a.test)", "WebFetch(domain:)": "one host",
		"WebFetch(domain:a.test,b.test)": "one host", "WebFetch(domain:{a,b/c})": "(domain:b)", "web_fetch(a.test)": "name a host",
		"Bash( rm *)": "one space", "Bash(git push :*)": "one space",
		"Read(" + strings.Repeat("{a,b}", 800) + ")":  "256 choices",
		"Read(" + strings.Repeat("{a,b}", 1000) + ")": "4096 bytes",
	} {
		if got := parse(t, text).Idle(); !strings.Contains(got, want) {
			t.Errorf("%.50s: got %q, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"Read", "Read(~/)", "Read(~$*.docx)", "Read(*~)", "Read(routes/$id.tsx)", `Read(\$HOME)`, `Read(a\,b)`, `Read(\{a\})`, "Read([{,])",
		"Read(My Files/..a)", "Read(.env{,.*})", "Read(" + strings.Repeat("{a,b}", 8) + ")",
		"WebFetch(domain:*)", "WebFetch(Domain:*.A.test.)", "WebFetch(domain:::1)", "WebFetch(domain:fd00:1:*)", "WebFetch(domain:bücher.test)",
		"Bash(find * -exec {} +)", "Bash(echo 'a  b')", "Bash([ -f a ])", "mcp__db__*(drop *)",
	} {
		if got := parse(t, text).Idle(); got != "" {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestChoices(t *testing.T) {
	for text, want := range map[string]string{
		"Read(a)": "a", "Read({a,b{c,d}}/{e,})": "a/e a/ bc/e bc/ bd/e bd/", `Read({a\,b,[,}]})`: `a\,b [,}]`,
		"Bash({a:*,} {})": "a:* {}  {}", "Bash({a:*,})": "a *",
	} {
		var got []string
		for _, r := range parse(t, text).Choices() {
			got = append(got, r.Pattern)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}
