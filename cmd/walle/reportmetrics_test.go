package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestManualListsEveryMetric(t *testing.T) {
	text, err := exec.Command(walle, "report", "metrics", "--recipes", t.TempDir(), "--state", t.TempDir()).Output()
	if err != nil {
		t.Fatal(err)
	}
	manual := readDoc(t, "docs/operating.md")
	for _, family := range regexp.MustCompile(`# TYPE (\S+) (\S+)`).FindAllStringSubmatch(string(text), -1) {
		if row := "| `" + family[1] + "` | " + family[2] + " |"; !strings.Contains(manual, row) {
			t.Errorf("the manual has no row %s", row)
		}
	}
	for _, name := range regexp.MustCompile(`walle_\w+`).FindAllString(manual, -1) {
		if !strings.Contains(string(text), "# TYPE "+name+" ") {
			t.Errorf("the manual names %s, which is no metric", name)
		}
	}
}

func TestAlertRulesInTheManual(t *testing.T) {
	if found, err := scriptCondition("need:promtool"); err != nil {
		t.Fatal(err)
	} else if !found {
		t.Skip("promtool is not installed")
	}
	rules := filepath.Join(t.TempDir(), "rules.yml")
	if err := os.WriteFile(rules, []byte(blocks(readDoc(t, "docs/operating.md"), "yml")[0]), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("promtool", "check", "rules", rules).CombinedOutput(); err != nil || !strings.Contains(string(out), "3 rules") {
		t.Errorf("%v\n%s", err, out)
	}
}
