package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// BenchmarkStart is `walle --version`, which builds the table of commands and reads
// the command line.
func BenchmarkStart(b *testing.B) {
	version := func(binary string) func() *exec.Cmd {
		return func() *exec.Cmd { return exec.Command(binary, "--version") }
	}
	b.Run("empty", func(b *testing.B) {
		t := newBench(b, 0, "")
		t.compare(version(walle), version(t.emptyProgram()))
	})
	b.Run("other", func(b *testing.B) { newBench(b, 0, "").compare(version(walle), version(otherBuild(b))) })
}

// emptyProgram builds one that imports all that walle does from other modules and the
// standard library. The linker keeps their initialisation but not the code that only
// walle's use reaches, so it is a smaller file than walle, and errs against walle.
func (t *bench) emptyProgram() (path string) {
	list := func(format string) []string {
		out, err := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}"+format+"{{end}}").Output()
		t.check(err)
		return slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	}
	ours := list("{{.ImportPath}}")
	var source strings.Builder
	source.WriteString("package main\n")
	for _, imported := range list(`{{join .Imports " "}}`) {
		if !slices.Contains(ours, imported) {
			fmt.Fprintf(&source, "import _ %q\n", imported)
		}
	}
	t.write("empty.go", source.String()+"func main() {}\n")
	t.time(exec.Command("go", "build", "-o", t.path("empty"), t.path("empty.go")))
	return t.path("empty")
}
