package envfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
)

func readEnv(t *testing.T, text string) (map[string]string, error) {
	t.Helper()
	path := t.TempDir() + "/env"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func holds(t *testing.T, text string, want map[string]string) {
	t.Helper()
	if got, err := readEnv(t, text); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestEnvFileAgreesWithDotenv(t *testing.T) {
	const text = "# comment\n\nA=1\nexport B = two words # comment\nC='é $A \\n'\nD=\"x\\ny\" # comment\n" +
		"E=\nF=\"two\nlines\"\nG=${A}2\nH=a#b=c\nI=\\$A\nA=last\n"
	want, err := godotenv.Unmarshal(text)
	if err != nil {
		t.Fatal(err)
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for form, saved := range map[string]string{
		"plain": text, "no final newline": strings.TrimSuffix(text, "\n"), "BOM": "\ufeff" + text,
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "UTF-16": wide,
	} {
		t.Run(form, func(t *testing.T) { holds(t, saved, want) })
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
		holds(t, "A="+typed, map[string]string{"A": want})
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
	if _, err := Read(t.TempDir() + "/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAVariableHolds128KiB(t *testing.T) {
	most := strings.Repeat("x", 128<<10)
	holds(t, "A="+most, map[string]string{"A": most})
	if _, err := readEnv(t, "A="+most+"x"); !strings.Contains(fmt.Sprint(err), "longer than a variable can be") {
		t.Errorf("got %v", err)
	}
}
