package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/spec"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// blocks returns the fenced code in a language.
func blocks(text, language string) []string {
	var all []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestReadmeDemo(t *testing.T) {
	_, demo, _ := strings.Cut(readDoc(t, "README.md"), "## Watch it heal")
	paste := exec.Command("sh", "-ec", blocks(demo, "sh")[0])
	paste.Env = []string{"PATH=" + filepath.Dir(walle) + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	got, err := paste.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, got)
	}
	varying := regexp.MustCompile(` in \d+m?s|walle on \S+|\d+ slots`)
	if want := blocks(demo, "text")[0]; varying.ReplaceAllString(string(got), "") != varying.ReplaceAllString(want, "") {
		t.Errorf("the demo printed:\n%s\nbut the README shows:\n%s", got, want)
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	link, code := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for _, page := range append(pages, "../../README.md") {
		page = strings.TrimPrefix(page, "../../")
		if name := "(" + page + ")"; page != "README.md" && !strings.Contains(readDoc(t, "README.md"), name) {
			t.Errorf("the README does not list %s", page)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(readDoc(t, page), ""), -1) {
			target := page
			file, anchor, _ := strings.Cut(match[1], "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join("..", "..", target)); err != nil || anchor != "" && !slices.Contains(anchors(readDoc(t, target)), anchor) {
				t.Errorf("%s: the link to %s is dead", page, match[1])
			}
		}
	}
}

// anchors returns those that GitHub makes of a page's headings.
func anchors(text string) (all []string) {
	dropped := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

func TestRecipesInTheManualAreValid(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	checked := 0
	for _, page := range append(pages, "../../README.md") {
		for _, recipe := range blocks(readDoc(t, strings.TrimPrefix(page, "../../")), "yaml") {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "example.yaml"), []byte(recipe), 0o600); err != nil {
				t.Fatal(err)
			}
			if set, err := spec.Load(dir, nil); err != nil || len(set.Problems) > 0 {
				t.Errorf("%s: %v %v\n%s", page, err, set.Problems, recipe)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("found no recipes")
	}
}
