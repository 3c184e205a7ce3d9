package spec

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/joho/godotenv"
)

func readEnv(t *testing.T, text string) (map[string]string, error) {
	t.Helper()
	return ReadEnvFile(files{"env": text}.write(t) + "/env")
}

func TestEnvFileAgreesWithDotenv(t *testing.T) {
	const text = "# comment\n\nA=1\nexport B = two words # comment\nC='é $A \\n'\nD=\"x\\ny\" # comment\n" +
		"E=\nF=\"two\nlines\"\nG=${A}2\nH=a#b=c\nI=\\$A\nA=last\n"
	want, err := godotenv.Unmarshal(text)
	must(t, err)
	for form, saved := range savedForms(text) {
		t.Run(form, func(t *testing.T) {
			got, err := readEnv(t, saved)
			must(t, err)
			equal(t, got, want)
		})
	}
}

func TestEnvFileKeepsPasswords(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	t.Setenv("WORD", "ambient")
	for typed, want := range map[string]string{
		`pa$WORD1`:      `pa$WORD1`,
		`pa$WORD`:       `pa$WORD`,
		`"$2b$12$Abc$"`: `$2b$12$Abc$`,
		`a$$b$(c)`:      `a$$b$(c)`,
		`"ends\""`:      `ends"`,
		`"C:\Users\\"`:  `C:\Users\`,
		`'ends\'`:       `ends\`,
		`'${HOME} #'`:   `${HOME} #`,
		`#first`:        `#first`,
		` # comment`:    ``,
		`${HOME}/bin`:   `/home/ada/bin`,
	} {
		got, err := readEnv(t, "A="+typed)
		must(t, err)
		equal(t, got, map[string]string{"A": want})
	}
}

func TestEnvFileErrorsQuoteNothing(t *testing.T) {
	for _, line := range []string{
		"s3cret", "s3cret\nB=1", "a s3cret=1", "s3cret/+=", "=s3cret", `B="s3cret`, `B='s3'cret`,
		"B=${s3cret}", "B=s3${cret", "B=s3$A", "B=$HOME/s3cret", "B=s3\x00cret",
	} {
		_, err := readEnv(t, "A='1\n2'\n"+line)
		if err == nil {
			t.Fatalf("%q: no error", line)
		}
		_, message, found := strings.Cut(err.Error(), "/env:3: ")
		if !found || strings.Contains(message, "s3") || strings.Contains(message, "cret") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestMissingEnvFile(t *testing.T) {
	if _, err := ReadEnvFile(t.TempDir() + "/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
