package crontab

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/agent/mockapi"
	"github.com/walle/walle/spec"
)

func imported(t *testing.T, text string, o Options) (Report, *spec.Set) {
	t.Helper()
	o.Recipes, o.Secrets = t.TempDir(), t.TempDir()
	report, err := Import(text, o)
	if err != nil {
		t.Fatal(err)
	}
	set, err := spec.Load(o.Recipes, nil)
	if err != nil || len(set.Problems) > 0 {
		t.Fatal(err, set.Problems)
	}
	return report, set
}

func TestPercentSignsAndBackslashes(t *testing.T) {
	for text, want := range map[string][2]string{
		`date "+\%F"`:       {`date "+%F"`, ""},
		`cat%a%b`:           {"cat", "a\nb\n"},
		`x a\%b \\%c \\ \x`: {`x a%b \`, `c \\ \x` + "\n"},
		`x a\\\%b \\ \x \`:  {`x a\%b \ \x \`, ""},
		`x%a\%b\\%c\x\\y%`:  {"x", `a%b\%c\x\\y` + "\n"},
		`x%`:                {"x", ""},
		`x%%`:               {"x", "\n"},
		`x %a  `:            {"x", "a  \n"},
	} {
		if command, stdin := splitInput(text); [2]string{command, stdin} != want {
			t.Errorf("%s: got %q with input %q, want %q", text, command, stdin, want)
		}
	}
}

func TestNames(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/local/bin/Backup.sh --all":                     "backup",
		"cd /srv && flock -n /tmp/l nice -n 5 ./sync.py":     "sync",
		`flock /tmp/l -c "timeout 5m rsync -a a b"`:          "rsync",
		"[ -x /bin/dma ] && /bin/dma -q":                     "dma",
		"if [ $(date +%d) -le 7 ]; then /x/checkarray; fi":   "checkarray",
		"sleep $((RANDOM % 60)); A=1 python3 -u ~/report.py": "report",
		"$HOME/bin/daily >> $HOME/log/$(hostname) 2>&1":      "daily",
		"bash -lc 'cd app && pg_dump db | gzip > x'":         "pg_dump",
		"find /tmp -mtime +3 -exec rm {} +":                  "find",
		"cd /tmp && date > stamp":                            "date",
		"/opt/_hidden":                                       "hidden",
		"tar czf $(date +":                                   "tar",
		"/opt/备份":                                            "job",
	} {
		if got := nameAll([]entry{{command: command}})[0]; got != want {
			t.Errorf("%s: named %q, want %q", command, got, want)
		}
	}
}

func TestNotes(t *testing.T) {
	for line, want := range map[string]string{
		"@daily ls >/dev/null":            "",
		"@daily ls 2>&1 >/dev/null":       "",
		"@daily ls $(ls 2>/dev/null)":     "",
		"@daily ls >/dev/null 2>&1":       "thrown away",
		"@daily ls &>/dev/null":           "thrown away",
		"@daily (ls; ls) >>~/log 2>&1":    "go to ~/log",
		"@daily ls &":                     "background",
		"@daily test -x a && cd / && ls":  "opening test",
		"@daily ls $(date +%F)":           "first bare %",
		"0 0 * * sat-sun ls":              "crons differ",
		"CRON_TZ=Asia/Tokyo\n@daily true": "ignores that",
	} {
		notes := parse(line, false)[0].notes()
		if len(notes) > 1 || (want == "") != (len(notes) == 0) || !strings.Contains(strings.Join(notes, ""), want) {
			t.Errorf("%s: got %q, want %q", line, notes, want)
		}
	}
}

func TestDescriptions(t *testing.T) {
	for above, want := range map[string]string{
		"# One\n#  two\n":                             "One two",
		"# Far\n\n":                                   "",
		"#####\n# --- Title ---\n#####\n":             "Title",
		"# Old\n#0 1 * * * old\n":                     "",
		"# Help\n# m h  dom mon dow   command\n# A\n": "A",
		"# caf\xe9\n":                                 "caf?",
	} {
		if got := parse(above+"@daily x", false)[0].comment; got != want {
			t.Errorf("%q: got %q, want %q", above, got, want)
		}
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const plain = "A=1\n@daily x\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"
	for _, saved := range []string{"\ufeff" + plain, "A=1\r\n@daily x\r\n", "A=1\r@daily x\r", utf16} {
		if got, err := Read(strings.NewReader(saved)); got != plain || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	if _, err := Read(strings.NewReader(strings.Repeat("#", maxBytes+1))); err == nil {
		t.Error("a file over the limit was read")
	}
}

func TestTheTickSeesMailtoButNoOtherVariable(t *testing.T) {
	const tick = "* * * * * walle tick" + mark
	for _, want := range []string{
		"TICK\n# A\n@daily a\nMAILTO=x\n",
		"# Top\nSHELL=/bin/bash\nMAILTO=x\nTICK\nTZ=UTC\nPATH=/bin\n\n@daily a\n",
		"TICK\nSHELL=/bin/csh\n",
	} {
		got := Split(strings.Replace(want, "TICK\n", "", 1)).WithTick(tick).WithTick(tick).String()
		if got != strings.Replace(want, "TICK", tick, 1) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDebiansOwnCrontabs(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("WALLE_TEST_DATA"), "cron.d", "[a-z]*"))
	if len(files) == 0 {
		mockapi.Unable(t, "set WALLE_TEST_DATA to a folder whose cron.d holds the crontabs of Debian packages")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		entries, jobs := parse(string(data), true), 0
		var users []string
		for _, e := range entries {
			users = append(users, e.user)
		}
		for _, user := range slices.Compact(slices.Sorted(slices.Values(users))) {
			report, set := imported(t, string(data), Options{System: true, User: user})
			if jobs += len(set.Jobs); report.Count(Failed) > 0 || set.Job("job") != nil {
				t.Errorf("%s as %s: %+v", file, user, report)
			}
		}
		if jobs != len(entries) {
			t.Errorf("%s: %d lines became %d jobs", file, len(entries), jobs)
		}
	}
}
