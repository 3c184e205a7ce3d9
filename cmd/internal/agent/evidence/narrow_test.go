package evidence

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNarrow(t *testing.T) {
	const id = "t/test_a.py::T::test_b[it's $x]"
	for _, c := range []struct{ verify, test, want string }{
		{"go test ./...", "TestA/b", `go test ./... -v -run '^TestA$'`},
		{`A='b c' /opt/go test -tags "x y" ./a # all`, "TestA", `A='b c' /opt/go test -tags "x y" ./a -v -run '^TestA$'`},
		{"python3.11 -m pytest -q t -k 'a or b' --tb=short t/*.py", id, `python3.11 -m pytest -q -k 'a or b' --tb=short -rfEp "t/test_a.py::T::test_b[it's \$x]"`},
		{"npx jest src", "a › b (c)", `npx jest src '--coverage=false' '--testNamePattern=^a b \(c\)$'`},
		{"cargo test --lib", "tests::a", `cargo test --lib -- --exact tests::a`},

		{"go test -run A ./...", "TestA", ""},
		{"go test . -args x", "TestA", ""},
		{"go vet . && go test .", "TestA", ""},
		{"go test .; true", "TestA", ""},
		{"go test . | tee log", "TestA", ""},
		{"go test . >log", "TestA", ""},
		{"go test . &", "TestA", ""},
		{"! go test .", "TestA", ""},
		{"go test $FLAGS", "TestA", ""},
		{"go test $(go list)", "TestA", ""},
		{"go test '", "TestA", ""},
		{"make test", "TestA", ""},
		{"A=b", "TestA", ""},
		{"", "TestA", ""},
		{"go test .", strings.Repeat("a", maxText), ""},
		{"pytest --unknown value", id, ""},
		{"pytest --cov=a", id, ""},
		{"pytest", "test_b", ""},
		{"jest -t a", "a", ""},
		{"npm test", "a", ""},
		{"cargo test -- --nocapture", "a", ""},
		{"cargo test", "src/lib.rs - a (line 3)", ""},
	} {
		command, ok := Narrow(c.verify, c.test)
		if ok != (c.want != "") || ok && !strings.HasPrefix(command, "out=$("+c.want+" 2>&1);") {
			t.Errorf("Narrow(%q) = %q, %v; want a run of %q", c.verify, command, ok, c.want)
		}
	}
	if command, ok := Narrow("go test .", ""); ok {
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
	command, ok := Narrow(verify, run(t, dir, verify).Tests[0])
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
