package delegation

import (
	"errors"
	"math"
	"strings"
	"testing"
)

type containment struct {
	parent          string
	inside, outside []string
}

func checkContainment(t *testing.T, scope func([]string) Scope, cases []containment) {
	t.Helper()
	for _, c := range cases {
		parent := scope([]string{"other", c.parent})
		if err := scope(c.inside).Within(parent); c.inside != nil && err != nil {
			t.Error(err)
		}
		for _, child := range c.outside {
			if err := scope([]string{child}).Within(parent); !errors.Is(err, ErrWider) {
				t.Errorf("%q within %q: got %v", child, c.parent, err)
			}
		}
	}
}

func TestTools(t *testing.T) {
	checkContainment(t, func(rules []string) Scope { return Scope{Tools: rules} }, []containment{
		{"Bash", []string{"Bash", "Bash(*)", "Bash(go test:*)", "Bash(a | b)"}, []string{"Read", "BashOutput", "Bash*", "Bash(", "Bash(a),Read(b)", ""}},
		{"Bash(*)", []string{"Bash", "Bash(go:*)"}, []string{"Read"}},
		{
			"Bash(go:*)",
			[]string{"Bash(go:*)", "Bash(go *)", "Bash(go)", "Bash(go test:*)", "Bash(go * -v)"},
			[]string{"Bash", "Bash(*)", "Bash(go*)", "Bash(gofmt:*)", "Bash(g*)", "Bash(go vet && make)", "Bash(go $(make))", "Bash(go env >f)"},
		},
		{"Bash(go test:*)", []string{"Bash(go test ./...)"}, []string{"Bash(go:*)", "Bash(go * test)", "Bash(go tests)"}},
		{"Bash(go*)", []string{"Bash(gofmt:*)", "Bash(go:*)"}, []string{"Bash(g*)"}},
		{"Bash(go vet)", []string{"Bash(go vet)"}, []string{"Bash(go vet:*)", "Bash(go vet .)"}},
		{"Bash(git * main)", []string{"Bash(git * main)"}, []string{"Bash(git push:*)"}},
		{"Bash(find:*)", []string{"Bash(find . -name a)"}, []string{"Bash(find . -delete)"}},
		{"Edit(src/**)", []string{"Edit(src/a/*.go)"}, []string{"Edit", "Edit(src/../a)", "Edit(src2/a)", "Edit(src/{..,a}/b)", "Read(src/a)"}},
		{"Read(/**)", []string{"Read(/a)"}, []string{"Read(//a)"}},
		{"WebFetch(domain:*.a.test)", []string{"WebFetch(domain:b.a.test)"}, []string{"WebFetch", "WebFetch(domain:a.test)", "WebFetch(domain:*)"}},
		{"mcp__git", []string{"mcp__git__log", "mcp__git__*"}, []string{"mcp__github__log", "mcp__git*", "mcp__*"}},
		{"mcp__git__*", []string{"mcp__git", "mcp__git__log"}, []string{"mcp__github"}},
		{"mcp__git__log", nil, []string{"mcp__git", "mcp__git__log__all"}},
		{"Agent(a*)", []string{"Agent(a*)"}, []string{"Agent(ab)"}},
	})
}

func TestPaths(t *testing.T) {
	checkContainment(t, func(paths []string) Scope { return Scope{Paths: paths} }, []containment{
		{"/src/app/", []string{"/src/app", "/src//app/a/../b", "/src/app/..a"}, []string{"/src", "/src/apple", "/src/app/..", "app", "other", ""}},
		{"/", []string{"/", "/a"}, []string{"a"}},
		{"", nil, []string{"/a", ""}},
	})
}

func TestNetwork(t *testing.T) {
	checkContainment(t, func(hosts []string) Scope { return Scope{Network: hosts} }, []containment{
		{"a.test", []string{"a.test", "A.test."}, []string{"b.a.test", "*.a.test", "a.test:22", ""}},
		{"*.a.test", []string{"*.a.test", "b.a.test", "c.b.a.test", "*.b.a.test"}, []string{"a.test", "ba.test", ".a.test", "*.test", "b.test/.a.test", "*"}},
		{"*", nil, []string{"a.test"}},
	})
}

func TestWithinNamesTheFirstExcess(t *testing.T) {
	none := []string{}
	for _, c := range []struct {
		child, parent Scope
		want          string
	}{
		{Scope{}, Scope{}, ""},
		{Scope{Tools: []string{"Bash"}, Tokens: 5, CostUSD: 1}, Scope{Tokens: 5, CostUSD: 1}, ""},
		{Scope{Tools: none}, Scope{Tools: none}, ""},
		{Scope{}, Scope{Tools: none}, "every tool"},
		{Scope{Paths: []string{"/a"}, Tokens: 1}, Scope{}, `path "/a"`},
		{Scope{Network: []string{"a.test"}}, Scope{}, `host "a.test"`},
		{Scope{Tokens: 6, CostUSD: 1}, Scope{Tokens: 5}, "6 tokens"},
		{Scope{Tokens: -1}, Scope{Tokens: 5}, "-1 tokens"},
		{Scope{CostUSD: 1.01}, Scope{CostUSD: 1}, "1.01 US dollars"},
		{Scope{CostUSD: -1}, Scope{CostUSD: 1}, "-1 US dollars"},
		{Scope{CostUSD: math.NaN()}, Scope{CostUSD: 1}, "NaN US dollars"},
		{Scope{}, Scope{CostUSD: math.NaN()}, "0 to NaN"},
	} {
		err := c.child.Within(c.parent)
		if errors.Is(err, ErrWider) != (c.want != "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v within %+v: got %v, want %q", c.child, c.parent, err, c.want)
		}
	}
}
