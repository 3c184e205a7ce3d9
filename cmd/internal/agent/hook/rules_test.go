package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllowedCommands(t *testing.T) {
	for _, c := range []struct {
		rules           string
		allowed, denied []string
	}{
		{"Bash", []string{"anything ((("}, nil},
		{"WebSearch", nil, []string{"echo hi"}},
		{"Bash(ls *),Bash(make test),Bash(np*)", []string{"ls", "ls -la", "make  'test'", "npm i"}, []string{"lsof", "make test all", "make"}},
		{"Bash(awk *)", []string{"awk 'NR>1 && NR<5' f"}, nil},
		{
			"Bash(go:*),Bash(git commit *)",
			[]string{
				"go test ./... 2>&1", "cd a && go vet; git commit -m 'a; b'", "timeout 5m go test >/dev/null", "CGO_ENABLED=0 go build",
				"go list $(go list -m)", "for p in a b; do go vet $p; done", "git commit -F - <<E\nwords\nE",
			},
			[]string{
				"", "gofmt -w .", "go test && make", "go test | sh", "go test & make", "go test\nmake", "go test $(make)", "go test `make`",
				"go test <(make)", "(make)", "git commit -F - <<E\n$(make)\nE", "git -C d commit -m x", "git push", "go test 'open",
				"go test >out", "go test >&out", "PATH=. go test", "PATH=.; go test", "export PATH=.; go test", "go() { true; }; go test",
				"$GO test", "timeout 5 make", "cat go.mod", "echo ${x:=1}", "for PATH in .; do go test; done",
			},
		},
		{
			"Read",
			[]string{"cat a | head -3", "sed -n 1,20p a", "rg -n 'a.*b' src", "git log --oneline", "ls *.go", "find . -name '*.go'", "wc -l <a"},
			[]string{"cat a >b", "sed -i s/a/b/ a", "sed -n 1p -i a", "sed -n '1w b' a", "find . -delete", "find . $X", "rg --pre=sh a", "git diff --output=b", "git commit"},
		},
		{"Read(src/**)", nil, []string{"cat a"}},
		{"Bash(go:*),Edit(out/**)", []string{"go test >out/log"}, []string{"go test >log", "cd b; go test >out/log", "go test >out/$X"}},
	} {
		check := func(commands []string, want bool) {
			for _, command := range commands {
				if Allowed(strings.Split(c.rules, ","), Call{Tool: "Bash", Input: command, Dir: "/no/such/project"}) != want {
					t.Errorf("under %s, %q: want %v", c.rules, command, want)
				}
			}
		}
		check(c.allowed, true)
		check(c.denied, false)
	}
}

func TestAllowedTools(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		rule, tool, input string
		want              bool
	}{
		{"Read", "Grep", ".", true},
		{"Read", "Write", "a", false},
		{"Read", "Task", "", false},
		{"Read", "TodoWrite", "", true},
		{"Write", "Edit", "a", true},
		{"Edit(src/**)", "Write", dir + "/src/a/b.go", true},
		{"Edit(src/**)", "Edit", "src/a\nsrc/../b", false},
		{"Edit(src/**)", "Edit", "lib/src/a", false},
		{"Edit(src/**)", "Edit", "", false},
		{"Edit(*.md)", "Edit", "docs/a.md", true},
		{"Edit(*.md)", "Edit", "../a.md", false},
		{"Edit(**/*.{csv,db})", "Edit", "data/a.csv", true},
		{"Edit(**/*.{csv,db})", "Edit", "a.txt", false},
		{"Edit(/{src/gen,out})", "Edit", "src/gen/a.go", true},
		{"Edit(/src/*)", "Edit", "src/a/b.go", true},
		{"Edit(/src/**)", "Edit", "src", true},
		{"Edit(//)", "Edit", "a", true},
		{"Edit(link/**)", "Edit", "link/a", false},
		{"Read(//no/such/*)", "Read", "/no/such/file", true},
		{"WebFetch(domain:a.test)", "WebFetch", "https://A.test./x", true},
		{"WebFetch(domain:a.test)", "WebFetch", "https://a.test@b.test/", false},
		{"WebFetch(domain:*.a.test)", "WebFetch", "https://x.y.a.test", true},
		{"WebFetch(domain:*.a.test)", "WebFetch", "https://a.test", false},
		{"mcp__db", "mcp__db__ask", "", true},
		{"mcp__db__*", "mcp__db__ask", "", true},
		{"mcp__db", "mcp__dbx__ask", "", false},
	} {
		if Allowed([]string{c.rule}, Call{Tool: c.tool, Input: c.input, Dir: dir}) != c.want {
			t.Errorf("under %s, %s of %q: want %v", c.rule, c.tool, c.input, c.want)
		}
	}
	if call := (Call{Tool: "Bash", Input: "true"}); !Allowed(nil, call) || Allowed([]string{}, call) {
		t.Error("nil must allow all, and an empty list nothing")
	}
}

func TestEachChoiceInBracesIsARuleOfItsOwn(t *testing.T) {
	t.Setenv("HOME", "/no/such/home")
	for _, c := range []struct {
		rule, tool, input string
		caught, allowed   bool
	}{
		{"Read({~/.ssh,~/.aws}/**)", "Read", "/no/such/home/.aws/config", true, true},
		{"Read({~/.ssh,~/.aws}/**)", "Bash", "cat ~/.ssh/config", true, false},
		{"Read({~/.ssh,~/.aws}/**)", "Read", ".aws/config", false, false},
		{"Edit({/src,/lib}/**)", "Edit", "lib/a", true, true},
		{"Edit({/src,/lib}/**)", "Edit", "docs/lib/a", false, false},
		{"Edit({src/,lib/})", "Edit", "src/a", true, true},
		{"Read({.env,secrets/**})", "Read", "/elsewhere/.env", true, false},
		{"Read({.env,secrets/**})", "Read", "app/.env", true, true},
		{"Read({a,})", "Read", "b", false, false},
		{"WebFetch(domain:{a,b}.test)", "WebFetch", "https://b.test:8080/x", true, true},
		{"WebFetch(domain:{a,b}.test)", "WebFetch", "https://c.test", false, false},
		{"Bash(git {push,pull}:*)", "Bash", "git pull origin", true, false},
		{"Bash(git {push,pull}:*)", "Bash", "git status", false, false},
		{"Bash(mkdir {a,b})", "Bash", "mkdir {a,b}", true, true},
	} {
		call := Parse(Call{Tool: c.tool, Input: c.input, Dir: "/no/such/project"})
		_, _, caught := call.CaughtBy([]string{c.rule})
		if _, allowed := call.AllowedBy([]string{c.rule}); caught != c.caught || allowed != c.allowed {
			t.Errorf("under %s, %s of %q: caught %v, allowed %v", c.rule, c.tool, c.input, caught, allowed)
		}
	}
}
