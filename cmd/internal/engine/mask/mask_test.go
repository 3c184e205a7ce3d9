package mask

import (
	"bytes"
	"encoding/json"
	"io"
	"os/exec"
	"strings"
	"testing"
)

func TestString(t *testing.T) {
	for _, tt := range []struct {
		name       string
		secrets    []string
		text, want string
	}{
		{"each time", []string{"hunter2"}, "a hunter2 b hunter2", "a *** b ***"},
		{"overlapping", []string{"abcdef", "defghi"}, "<abcdefghi>", "<***>"},
		{"overlapping itself", []string{"abab"}, "<ababab>", "<***>"},
		{"nested", []string{"cd", "abcdef"}, "abcdef abcde", "*** ab***e"},
		{"unfinished", []string{"hunter2"}, "hunter", "hunter"},
		{"empty", []string{"", "x"}, "axb", "a***b"},
		{"final newline", []string{"pw\n"}, "<pw>", "<***>"},
		{"lines", []string{"{\r\n  first-line\r\n  second-line\r\n}"}, "{second-line} first-line", "{***} ***"},
		{"ash trace", []string{"it''s'"}, `+ : 'it'"''"'s'"'"`, "+ : '***"},
	} {
		if got := New(tt.secrets).String(tt.text); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestNilMasksNothing(t *testing.T) {
	var m *Masker
	var out strings.Builder
	w := m.Writer(&out)
	if _, err := io.WriteString(w, m.String("text")); err != nil || w.Close() != nil || out.String() != "text" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestQuotedForms(t *testing.T) {
	for _, secret := range []string{"fake-7Qx91abc", "7Qx's 7Qx", "'7Qx''7Qx'", `7Qx"$x\7Qx`, "7Qx\t'7Qx", "7Qx\n7Qx"} {
		quoted, _ := json.Marshal(secret)
		printed := []string{string(quoted)}
		for _, shell := range []string{"sh", "bash", "zsh"} {
			if _, err := exec.LookPath(shell); err == nil {
				trace, _ := exec.Command(shell, "-xc", `false "$1" "a b$1c"`, shell, secret).CombinedOutput()
				printed = append(printed, string(trace))
			}
		}
		for _, text := range printed {
			if got := New([]string{secret}).String(text); strings.Contains(got, "7Qx") || !strings.Contains(got, "***") {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestWriterHoldsBackOnlyWhatCouldBeginASecret(t *testing.T) {
	var out strings.Builder
	w := New([]string{"hunter2"}).Writer(&out)
	for _, step := range [][2]string{{"a hun", "a "}, {"t", ""}, {"ing hunter", "hunting "}, {"2", "***"}, {"!", "!"}} {
		out.Reset()
		if _, err := io.WriteString(w, step[0]); err != nil || out.String() != step[1] {
			t.Fatalf("after %q: got %q, %v; want %q", step[0], &out, err, step[1])
		}
	}
}

func TestEndlessMatchTakesBoundedMemory(t *testing.T) {
	var out strings.Builder
	w := New([]string{"aaaaaa"}).Writer(&out)
	if _, err := w.Write(bytes.Repeat([]byte("a"), 8*window)); err != nil {
		t.Fatal(err)
	}
	if held := cap(w.(*writer).text); held > 2*window || out.String() != "***" {
		t.Errorf("holds %d bytes, and wrote %q", held, &out)
	}
}

// slowMask is the rule itself, with no regard for speed or streams.
func slowMask(patterns [][]byte, text string) string {
	var out strings.Builder
	covered := 0
	for i := range len(text) {
		for _, pattern := range patterns {
			if strings.HasPrefix(text[i:], string(pattern)) {
				if i >= covered {
					out.WriteString("***")
				}
				covered = max(covered, i+len(pattern))
			}
		}
		if i >= covered {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

func FuzzWriter(f *testing.F) {
	f.Add("abcdef", "defghi", "xabcdefghiabc", []byte{1})
	f.Add("aba", "b", "ababababa ab", []byte{0, 2, 3})
	f.Add("it's", "one line\nanother", `it'\''s another`, []byte{4, 1})
	f.Fuzz(func(t *testing.T, a, b, text string, cuts []byte) {
		m := New([]string{a, b})
		var out strings.Builder
		w := m.Writer(&out)
		for i, rest := 0, text; rest != ""; i++ {
			n := 1
			if i < len(cuts) {
				n = min(int(cuts[i]), len(rest))
			}
			if _, err := io.WriteString(w, rest[:n]); err != nil {
				t.Fatal(err)
			}
			rest = rest[n:]
		}
		w.Close()
		if want := slowMask(m.patterns, text); out.String() != want || m.String(text) != want {
			t.Errorf("Writer gave %q and String %q, want %q", &out, m.String(text), want)
		}
	})
}

func BenchmarkWriter(b *testing.B) {
	text := bytes.Repeat([]byte("2027-01-04 fetched the page and stored 120 items\n"), 1300)
	w := New([]string{"fake-7Qx91abc", "ghp_0123456789abcdef", "sk-test-0123456789", "hunter2", "t0ps3cret"}).Writer(io.Discard)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = w.Write(text)
	}
}
