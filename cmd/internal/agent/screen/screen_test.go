package screen

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const recordings = "../../../../testdata/screens/"

func frameOf(text string, width int) Frame {
	f := Frame{Width: width, Dir: "/home/user/project"}
	for line := range strings.Lines(text) {
		f.Lines = append(f.Lines, strings.TrimRight(line, " \n"))
	}
	return f
}

func recorded(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(recordings + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readings(p *Prompt) []string { return append([]string{p.Call.Input}, p.Others...) }

func TestRecordedPrompts(t *testing.T) {
	const (
		files   = "touch first-file.txt second-file.txt third-file.txt "
		wrapped = files + "fourth-file.txt && echo some/very-long/path-with-hyphens-in-it.txt > $(echo out.txt)"
		lines   = files + "some/very-long/path-with-hyphens-in-it.txt aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgggggggggghhhhhhhhhh end\n" +
			"touch \"two words\"\n  touchTABindented # x\n\ntouch last"
		deep = "some/very-long/folder-with-hyphens-in-it/and-another-long-folder/deeper/notes.txt"
	)
	for name, want := range map[string][2]string{
		"claude/wrapped":   {"Bash", wrapped},
		"codex/wrapped":    {"Bash", wrapped},
		"gemini/wrapped":   {"Bash", wrapped},
		"claude/lines":     {"Bash", strings.Replace(lines, "TAB", " ", 1)},
		"codex/lines":      {"Bash", strings.Replace(lines, "TAB", "", 1)},
		"gemini/lines":     {"Bash", strings.Replace(lines, "TAB", "    ", 1)},
		"claude/long-path": {"Write", "../../outside/" + deep},
		"claude/read":      {"Read", "/srv/up/case.line"},
		"codex/two-files":  {"Edit", "/home/somebody/project/b c.txt\n/home/somebody/project/" + deep},
		"claude/update":    {"Edit", "sub/a.txt"},
		"codex/update":     {"Edit", "/home/somebody/project/d.txt\n/home/somebody/project/moved.txt\n/home/somebody/project/sub/a.txt"},
		"gemini/update":    {"Edit", "sub/a.txt"},
		"gemini/replace":   {"Edit", "sub/a.txt"},
	} {
		p, miss := Read(filepath.Dir(name), frameOf(recorded(t, name+"-60.txt"), 60))
		if p == nil || p.Cut || p.Held || p.Call.Tool != want[0] || p.Call.Input != want[1] || p.Yes.Key != "1" {
			t.Errorf("%s: read %+v, missed %+v, want %q", name, p, miss, want)
		}
	}
}

func TestWhatIsNotWhollyShownIsCut(t *testing.T) {
	for _, name := range []string{"claude/tall", "claude/tall-file", "codex/tall", "gemini/tall", "gemini/long-path"} {
		if p, miss := Read(filepath.Dir(name), frameOf(recorded(t, name+"-60.txt"), 60)); p == nil || !p.Cut || strings.Contains(p.Call.Input, "view all") {
			t.Errorf("%s: read %+v, missed %+v", name, p, miss)
		}
	}
	for _, provider := range []string{"claude", "codex", "gemini"} {
		f := frameOf(recorded(t, provider+"/lines-60.txt"), 60)
		whole, _ := Read(provider, f)
		for ; len(f.Lines) > 0; f.Lines = f.Lines[1:] {
			if p, _ := Read(provider, f); p != nil && !p.Cut && p.Call != whole.Call {
				t.Errorf("%s: the last %d lines read as all of %q", provider, len(f.Lines), p.Call.Input)
			}
		}
	}
}

func TestAPromptThatARuleOrAHookRaisedIsHeld(t *testing.T) {
	for _, name := range []string{"claude/asked-by-hook-60.txt", "claude/asked-by-rule-60.txt"} {
		if p, miss := Read("claude", frameOf(recorded(t, name), 60)); p == nil || !p.Held || p.Call.Input != "touch made.txt" {
			t.Errorf("%s: read %+v, missed %+v", name, p, miss)
		}
	}
}

func TestGeminisCounterIsNoPartOfThePath(t *testing.T) {
	p, _ := Read("gemini", frameOf(strings.Replace(recorded(t, "gemini/edit-60.txt"), "notes.txt          ", "notes.txt    1 of 2", 1), 60))
	if p == nil || p.Cut || p.Call.Input != "notes.txt" {
		t.Errorf("read %+v", p)
	}
}

func TestOtherScreensHoldNothing(t *testing.T) {
	for _, pattern := range []string{"*/*-after-*", "*/trust-*", "*/startup-*"} {
		paths, _ := filepath.Glob(recordings + pattern)
		if len(paths) == 0 {
			t.Fatal("no recordings match", pattern)
		}
		for _, path := range paths {
			name, width := strings.TrimPrefix(path, recordings), 120
			if strings.Contains(name, "-60") {
				width = 60
			}
			if p, miss := Read(filepath.Dir(name), frameOf(recorded(t, name), width)); p != nil || miss != nil {
				t.Errorf("%s: read %+v, missed %+v", name, p, miss)
			}
		}
	}
	for _, text := range []string{
		"Do you trust the files in this folder?\n\n❯ 1. Yes, proceed\n  2. No, exit",
		"Go on?\n\n› 1. Yes, I trust this folder\n  2. No",
	} {
		if p, miss := Read("claude", frameOf(text, 60)); p != nil || miss != nil {
			t.Errorf("%q: read %+v, missed %+v", text, p, miss)
		}
	}
}

func TestQuotedPromptsAreStale(t *testing.T) {
	for _, provider := range []string{"claude", "codex", "gemini"} {
		prompt := strings.TrimRight(recorded(t, provider+"/shell-60.txt"), "\n") + "\n"
		quoted := "  " + strings.ReplaceAll(prompt, "\n", "\n  ")
		composer := recorded(t, map[string]string{"claude": "claude/shell-60-after-2.txt", "codex": "codex/shell-60-after-p.txt", "gemini": "gemini/shell-60-after-2.txt"}[provider])
		composer = strings.Join(slices.DeleteFunc(strings.Split(composer, "\n"), func(line string) bool { return parseItem(line).number > 0 }), "\n")
		editor := frameOf(prompt, 60)
		draft := frameOf("Run this command?\n$ ls\n> 1. Yes\n  2. No\n───\n  plan mode on (shift+tab to cycle)", 60)
		editor.Cursor, draft.Cursor = true, true
		for where, f := range map[string]Frame{
			"scrollback":       frameOf(prompt+composer, 60),
			"a transcript":     frameOf(quoted+"\n"+composer, 60),
			"vi":               frameOf(prompt+"~\n~\n\"notes.txt\" 20L, 900B", 60),
			"a pager":          frameOf(prompt+"(END)", 60),
			"a shell":          frameOf(prompt+"$", 60),
			"a filled editor":  editor,
			"the user's draft": draft,
		} {
			if p, miss := Read(provider, f); p != nil || miss != nil && !miss.Stale {
				t.Errorf("%s in %s: read %+v, missed %+v", provider, where, p, miss)
			}
		}
		if p, _ := Read(provider, frameOf(quoted, 60)); p != nil {
			t.Errorf("%s: read an indented prompt as %+v", provider, p)
		}
	}
}

func TestGates(t *testing.T) {
	for _, c := range []struct{ provider, old, new, reason string }{
		{"claude", "❯ 1.", "  1.", NoSelection},
		{"claude", "tab to amend · esc to cancel", "", NoFooter},
		{"claude", "1. Yes\n", "1. Yes, for the next hour\n", NoOneTimeYes},
		{"claude", "Bash command", "Tool use", NoCall},
		{"claude", "Do you want to proceed?", "Shall I?", UnknownWidget},
		{"codex", "Press enter to confirm or esc to cancel", "", NoFooter},
		{"codex", "run the following command", "grant these permissions", NoCall},
		{"gemini", "Allow once", "Allow always", NoOneTimeYes},
		{"gemini", "● 1.", "  1.", NoSelection},
	} {
		p, miss := Read(c.provider, frameOf(strings.Replace(recorded(t, c.provider+"/shell-60.txt"), c.old, c.new, 1), 60))
		if p != nil || miss == nil || miss.Reason != c.reason || miss.Stale ||
			miss.Known != (c.reason != UnknownWidget) || (miss.Parsed != nil) != (c.reason == NoFooter) {
			t.Errorf("%+v: read %+v, missed %+v", c, p, miss)
		}
	}
}

func TestTheYesIsFoundByItsLabel(t *testing.T) {
	text := strings.NewReplacer("1. Yes\n", "1. Yes, and don’t ask again\n", "4. No", "4. Yes\n   5. No").Replace(recorded(t, "claude/shell-60.txt"))
	p, _ := Read("claude", frameOf(text, 60))
	if p == nil || p.Yes != (Option{"Yes", "4"}) {
		t.Fatalf("read %+v", p)
	}
	for _, o := range p.Options[:3] {
		if _, ok := OneTimeYes([]Option{o}); ok {
			t.Errorf("%q passes for a one-time yes", o.Label)
		}
	}
	if yes, ok := OneTimeYes([]Option{{"Yes", "1"}, {"Allow once", "2"}}); ok {
		t.Errorf("of two, chose %+v", yes)
	}
}

func TestCodexsReasonCannotStandInForItsCommand(t *testing.T) {
	text := recorded(t, "codex/shell-60.txt")
	p, _ := Read("codex", frameOf(strings.Replace(text, "Create made.txt?", "a list\n\n  $ ls", 1), 60))
	if p == nil || !slices.Contains(readings(p), "touch made.txt") {
		t.Errorf("read %+v", p)
	}
	p, _ = Read("codex", frameOf(strings.Replace(text, "$ touch made.txt\n", "$ touch made.txt\n  Would you like to run the following command?\n\n  $ ls\n", 1), 60))
	if p == nil || !p.Cut {
		t.Errorf("read %+v", p)
	}
}

func TestCodexsTabsAreRestoredFromItsEchoes(t *testing.T) {
	text := strings.NewReplacer("$ touch made.txt", "$ rm-rfold", "touch made.txt", "rm -rf old").Replace(recorded(t, "codex/shell-60.txt"))
	for name, text := range map[string]string{
		"the transcript": strings.Replace(text, "`rm -rf old`", "it", 1),
		"a short one":    strings.NewReplacer("`rm -rf old`", "it", "Running rm -rf old", "Running rm -rf o").Replace(text),
		"the menu":       strings.Replace(text, "Running rm -rf old", "Running rm x", 1),
	} {
		if p, _ := Read("codex", frameOf(text, 60)); p == nil || !slices.Equal(readings(p), []string{"rm-rfold", "rm -rf old"}) {
			t.Errorf("by %s: read %+v", name, p)
		}
	}
}

// wrap draws text as a CLI might: broken between words, or inside those that it chooses.
func wrap(text string, width int, anywhere bool) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width {
			if space := strings.LastIndex(line[:width+1], " "); space > 0 && (!anywhere || space >= width-1) {
				lines, line = append(lines, line[:space]), line[space+1:]
			} else {
				lines, line = append(lines, line[:width]), line[width:]
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTheTrueCommandIsAlwaysAReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		command := rapid.StringMatching(`[a-z/#-]{1,25}([ \n][a-z/#-]{1,25}){0,6}`).Draw(t, "command")
		width := rapid.IntRange(15, 60).Draw(t, "width")
		found, all := Readings(wrap(command, width, rapid.Bool().Draw(t, "anywhere")), width)
		if all && !slices.Contains(found, command) {
			t.Fatalf("it is not among %q", found)
		}
	})
}

func TestReadingsAreBounded(t *testing.T) {
	full := slices.Repeat([]string{"one two three"}, 9)
	if found, all := Readings(full[:8], 13); !all || len(found) != 2187 {
		t.Errorf("7 doubtful breaks gave %d readings, all %v", len(found), all)
	}
	if found, all := Readings(full, 13); all || !slices.Equal(found, []string{flow(full)}) {
		t.Errorf("8 doubtful breaks gave %d readings, all %v", len(found), all)
	}
	if found, _ := Readings(full, 60); !slices.Equal(found, []string{strings.Join(full, "\n")}) {
		t.Errorf("short lines gave %d readings", len(found))
	}
}

func TestNoFrameMakesReadPanic(t *testing.T) {
	for _, provider := range []string{"claude", "codex", "gemini"} {
		paths, _ := filepath.Glob(recordings + provider + "/*-60.txt")
		for _, path := range paths {
			lines := frameOf(recorded(t, strings.TrimPrefix(path, recordings)), 60).Lines
			for i := range lines {
				for j := i; j <= min(i+4, len(lines)); j++ {
					Read(provider, Frame{Lines: slices.Concat(lines[:i], lines[j:]), Width: 60})
				}
			}
		}
	}
}
