package crontab

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/internal/textfile"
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
		"python ~/app/manage.py clearsessions":               "manage-clearsessions",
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
		"@daily ls >/dev/null":           "",
		"@daily ls 2>&1 >/dev/null":      "",
		"@daily ls $(ls 2>/dev/null)":    "",
		"@daily ls >/dev/null 2>&1":      "thrown away",
		"@daily ls &>/dev/null":          "thrown away",
		"@daily (ls; ls) >>~/log 2>&1":   "go to ~/log",
		"@daily ls &":                    "background",
		"@daily test -x a && cd / && ls": "opening test",
		"@daily ls $(date +%F)":          "first bare %",
		"0 0 * * sat-sun ls":             "crons differ",
	} {
		notes := parse(line, false)[0].notes()
		if len(notes) > 1 || (want == "") != (len(notes) == 0) || !strings.Contains(strings.Join(notes, ""), want) {
			t.Errorf("%s: got %q, want %q", line, notes, want)
		}
	}
}

func TestAFalseGuardIsNoFailure(t *testing.T) {
	for command, want := range map[string]string{
		"test -e x && work":                           "if test -e x; then work; else [ $? = 1 ]; fi",
		"[ $(date +%d) = 01 ] && a && b >log # why":   "if [ $(date +%d) = 01 ]; then a && b >log; else [ $? = 1 ]; fi # why",
		"A=1; cd /é && [ -e x ] && [[ y ]] && work;":  "A=1; cd /é && if [ -e x ] && [[ y ]]; then work; else [ $? = 1 ]; fi;",
		"command -v sa1 > /dev/null && sa1 1":         "if command -v sa1 > /dev/null; then sa1 1; fi",
		"(! pgrep x&&x) 2>>log":                       "(if ! pgrep x; then x; fi) 2>>log",
		"[ -e a ] || date | grep -q Mon && { a; b; }": "if [ -e a ] || date | grep -q Mon; then { a; b; }; fi",
		"test -e x || work":                           "",
		"test -e x && a || b":                         "",
		"test -e x && work &":                         "",
		"test -e x && test -e y":                      "",
		"dump && test -s out && upload":               "",
		"dump || test -s out && upload":               "",
		"cd /srv && ./test && deploy":                 "",
		"cd /srv && work":                             "",
		`test -e x && work \`:                         "",
		"()":                                          "",
	} {
		if got := (entry{command: command}).script(); got != cmp.Or(want, command) {
			t.Errorf("%s: got %s, want %s", command, got, cmp.Or(want, "no change"))
		}
	}
	if e := parse("SHELL=/bin/csh\n@daily test -e x && work", false)[0]; e.script() != e.command {
		t.Errorf("csh was given %s", e.script())
	}
}

func TestAUserIsToldFromAProgram(t *testing.T) {
	for line, want := range map[string]Outcome{"@daily ls -l": Imported, "@daily root ls": Failed, "@daily nobody ls": Failed} {
		if report, _ := imported(t, line, Options{User: "ls"}); report.Lines[0].Outcome != want {
			t.Errorf("%s: got %+v, want %s", line, report.Lines[0], want)
		}
	}
}

func TestLinesShareTheirSecrets(t *testing.T) {
	report, set := imported(t, "DB=postgres://u:pw@host/db\n@daily a\n@daily b\nDB=postgres://u:other@host/db\n@daily c\n", Options{})
	a, b, c := set.Job("a"), set.Job("b"), set.Job("c")
	if a.Env["DB"] != "" || a.EnvFile == "" || a.EnvFile != b.EnvFile || a.EnvFile == c.EnvFile {
		t.Errorf("got env %v, and the files %q, %q and %q", a.Env, a.EnvFile, b.EnvFile, c.EnvFile)
	}
	if len(report.Lines[0].Notes) != 1 || len(report.Lines[1].Notes) != 0 {
		t.Errorf("got %+v, want one note", report.Lines)
	}
}

func TestASecondImportPointsAtEdits(t *testing.T) {
	_, set := imported(t, "0 1 * * * a\n0 1 * * * b\n", Options{})
	report, err := Import("PATH=/opt\n0 2 * * * a\n0 1 * * * b\n", Options{Recipes: set.Dir})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"a runs the same command", "PATH is not as the recipe has it"} {
		if notes := report.Lines[i].Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], want) {
			t.Errorf("got %q, want %q", notes, want)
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
	if _, err := Read(strings.NewReader(strings.Repeat("#", textfile.MaxBytes+1))); err == nil {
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
	folder := os.Getenv("WALLE_TEST_CRONTABS")
	files, _ := filepath.Glob(filepath.Join(folder, "[a-z]*"))
	if folder == "" || len(files) == 0 {
		testenv.Unable(t, "set WALLE_TEST_CRONTABS to a folder that holds the cron.d files of Debian packages")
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
