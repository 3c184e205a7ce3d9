package evidence

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"
)

var record = flag.Bool("record", false, "run the real tools, found on PATH, and rewrite the recordings")

const (
	projectDir = "/src/project"
	recorded   = "recorded/" // the files of an archive that are not the project's
)

// A recording is a broken project, its model-written labels and what a real
// tool said about it.
type recording struct {
	Command  string
	Version  string   // the command that prints the tool's version
	Category Category // empty if the output holds nothing concrete
	Tests    []string // all of them, in order
	Places   []string // those that a fixer must be given

	path    string
	archive *txtar.Archive
}

func load(t testing.TB, path string) recording {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	r := recording{path: path, archive: archive}
	must(t, yaml.Unmarshal(archive.Comment, &r))
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r recording) check() Check {
	c := Check{Dir: projectDir}
	for _, f := range r.archive.Files {
		switch f.Name {
		case recorded + "output":
			c.Output = string(f.Data)
		case recorded + "exit":
			c.ExitCode, _ = strconv.Atoi(strings.TrimSpace(string(f.Data)))
		case recorded + "junit.xml":
			c.JUnit = f.Data
		case recorded + "version":
		default:
			c.Files = append(c.Files, f.Name)
		}
	}
	return c
}

func (r recording) rerecord(t *testing.T) {
	r.archive.Files = slices.DeleteFunc(r.archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, recorded) })
	dir := filepath.Join(t.TempDir(), filepath.Base(projectDir))
	must(t, txtar.Write(r.archive, dir))
	keep := func(name, text string) {
		r.archive.Files = append(r.archive.Files, txtar.File{Name: recorded + name, Data: []byte(neutral(text, dir))})
	}
	version, _ := shell(t, dir, r.Version+" | head -1")
	output, exit := shell(t, dir, r.Command)
	if exit == 0 {
		t.Fatalf("the project is not broken:\n%s", output)
	}
	keep("version", version)
	keep("exit", strconv.Itoa(exit))
	keep("output", output)
	if report, err := os.ReadFile(filepath.Join(dir, "junit.xml")); err == nil {
		keep("junit.xml", string(report))
	}
	r.repeat(t, dir, output, exit)
	must(t, os.WriteFile(r.path, txtar.Format(r.archive), 0o644))
}

// repeat checks what needs the real tools: that a second run has the same
// fingerprint, and that a narrowed one fails in the same test.
func (r recording) repeat(t *testing.T, dir, output string, exit int) {
	first, _ := Extract(Check{Output: output, ExitCode: exit, Dir: dir})
	if again := run(t, dir, r.Command); again.Fingerprint() != first.Fingerprint() {
		t.Errorf("the fingerprint changed between\n%q and\n%q", first.Lines, again.Lines)
	}
	if command, ok := Narrow(r.Command, append(first.Tests, "")[0]); ok {
		if alone := run(t, dir, command); len(alone.Tests) == 0 || alone.Tests[0] != first.Tests[0] {
			t.Errorf("%s\ngave %+v", command, alone)
		}
	}
}

func run(t *testing.T, dir, command string) Failure {
	output, exit := shell(t, dir, command)
	f, _ := Extract(Check{Output: output, ExitCode: exit, Dir: dir})
	return f
}

// neutral takes the recording machine's names out of text.
func neutral(text, dir string) string {
	text = strings.ReplaceAll(text, dir, projectDir)
	if jest, err := exec.LookPath("jest"); err == nil {
		tools := filepath.Dir(filepath.Dir(filepath.Dir(jest)))
		relative, _ := filepath.Rel(dir, tools)
		text = strings.NewReplacer(relative, "../../opt/tools", tools, "/opt/tools").Replace(text)
	}
	if root, err := exec.Command("go", "env", "GOROOT").Output(); err == nil {
		text = strings.ReplaceAll(text, strings.TrimSpace(string(root)), "/usr/local/go")
	}
	if home, err := os.UserHomeDir(); err == nil {
		text = strings.NewReplacer(home+"/", "/home/user/", home+"'", "/home/user'").Replace(text)
	}
	return regexp.MustCompile(`hostname="[^"]*"`).ReplaceAllString(text, `hostname="host"`)
}

func shell(t *testing.T, dir, command string) (output string, exit int) {
	t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = dir
	// Tools print their environment, so they get no more of it than they need.
	cmd.Env = []string{"LANG=C.UTF-8", "GOPROXY=off", "GOWORK=off", "CARGO_NET_OFFLINE=true"}
	for _, name := range []string{"PATH", "HOME", "NODE_PATH", "GOCACHE", "XDG_CACHE_HOME", "GOROOT", "GOTOOLCHAIN"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}
