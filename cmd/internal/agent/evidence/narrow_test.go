package evidence

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNarrow(t *testing.T) {
	const id = "t/test_a.py::T::test_b[it's $x]"
	for _, c := range []struct{ verify, tool, test, want string }{
		{"go test ./...", goTest, "TestA/b", `go test ./... -v -run '^TestA$'`},
		{`A='b c' /opt/go test -tags "x y" ./a # all`, goTest, "TestA", `A='b c' /opt/go test -tags "x y" ./a -v -run '^TestA$'`},
		{"python3.11 -m pytest -q t -k 'a or b' --tb=short t/*.py", pytest, id, `python3.11 -m pytest -q -k 'a or b' --tb=short -rfEp "t/test_a.py::T::test_b[it's \$x]"`},
		{"npx jest src", jest, "a › b (c)", `npx jest src '--coverage=false' '--testNamePattern=^a b \(c\)$'`},
		{"cargo test --lib", cargo, "tests::a", `cargo test --lib -- --exact tests::a`},

		{"go test -run A ./...", goTest, "TestA", ""},
		{"go test . -args x", goTest, "TestA", ""},
		{"go vet . && go test .", goTest, "TestA", ""},
		{"go test .; true", goTest, "TestA", ""},
		{"go test . | tee log", goTest, "TestA", ""},
		{"go test . >log", goTest, "TestA", ""},
		{"go test . &", goTest, "TestA", ""},
		{"! go test .", goTest, "TestA", ""},
		{"go test $FLAGS", goTest, "TestA", ""},
		{"go test $(go list)", goTest, "TestA", ""},
		{"go test '", goTest, "TestA", ""},
		{"make test", goTest, "TestA", ""},
		{"A=b", goTest, "TestA", ""},
		{"", goTest, "TestA", ""},
		{"go test .", "junit", "TestA", ""},
		{"go test .", goTest, strings.Repeat("a", maxText), ""},
		{"pytest --unknown value", pytest, id, ""},
		{"pytest --cov=a", pytest, id, ""},
		{"pytest", pytest, "test_b", ""},
		{"jest -t a", jest, "a", ""},
		{"npm test", jest, "a", ""},
		{"cargo test -- --nocapture", cargo, "a", ""},
		{"cargo test", cargo, "src/lib.rs - a (line 3)", ""},
	} {
		command, ok := Narrow(c.verify, Failure{Tool: c.tool, Tests: []string{c.test}})
		if ok != (c.want != "") || ok && !strings.HasPrefix(command, "out=$("+c.want+" 2>&1);") {
			t.Errorf("Narrow(%q) = %q, %v; want a run of %q", c.verify, command, ok, c.want)
		}
	}
	if command, ok := Narrow("go test .", Failure{Tool: goTest}); ok {
		t.Errorf("with no test, got %q", command)
	}
}

func TestNarrowRunsOneGoTest(t *testing.T) {
	dir := t.TempDir()
	write := func(test string) {
		source := "package a\nimport \"testing\"\n" + test + "\nfunc TestAddMore(t *testing.T) { t.Error(`also broken`) }\n"
		must(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte(source), 0o644))
	}
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module a\n"), 0o644))
	const verify, broken = "go test -vet=off ./...", "func TestAdd(t *testing.T) { t.Error(`got 3, want 5`) }"
	write(broken)
	command, ok := Narrow(verify, run(t, dir, verify))
	if !ok {
		t.Fatal("not narrowed")
	}
	for _, c := range []struct {
		test, says string
		exit       int
	}{
		{broken, "got 3, want 5", 1},
		{"func TestAdd(t *testing.T) {}", "--- PASS: TestAdd ", 0},
		{"func TestAdd(t *testing.T) { t.Skip() }", "did not run", 1},
		{"", "did not run", 1},
	} {
		write(c.test)
		if out, exit := shell(t, dir, command); exit != c.exit || !strings.Contains(out, c.says) || strings.Contains(out, "also broken") {
			t.Errorf("with %q: exit %d, want %d and %q:\n%s", c.test, exit, c.exit, c.says, out)
		}
	}
}
