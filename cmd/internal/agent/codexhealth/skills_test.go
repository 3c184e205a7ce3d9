package codexhealth

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
)

const generated = "plugins/cache/market/plugin/1.0/skills/a/SKILL.md"

var longSkill = "---\nname: a\ndescription: " + strings.Repeat("x", 1025) + "\n---\nBody\n"

func TestRepairKeepsABackupAndScansRarely(t *testing.T) {
	m := newMachine(t)
	path := m.write(generated, longSkill)
	check(t, os.Chmod(path, 0o444))
	wantNotes(t, m.launch(""), "shortened its description of 1025 characters", "checked 1 skill")
	if got := read(t, path); got != strings.Replace(longSkill, "xx\n", "…\n", 1) || read(t, path+backupSuffix) != longSkill {
		t.Errorf("after the repair: %s", got)
	}
	info, err := os.Stat(path)
	check(t, err)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 2 || info.Mode() != 0o444 {
		t.Errorf("mode %v, files %v", info.Mode(), files)
	}
	m.wait(6*time.Hour - time.Second)
	wantNotes(t, m.launch(""))
	m.wait(time.Second)
	wantNotes(t, m.launch(""), "checked 1 skill")
}

func TestFailedWriteIsRetriedSoon(t *testing.T) {
	m := newMachine(t)
	path := m.write(generated, longSkill)
	check(t, os.Mkdir(path+backupSuffix, 0o755)) // stops root too
	wantNotes(t, m.launch(""), "could not be rewritten", "checked 1 skill")
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 2 || read(t, path) != longSkill {
		t.Errorf("changed without a backup; files %v", files)
	}
	check(t, os.Remove(path+backupSuffix))
	m.wait(59 * time.Second)
	wantNotes(t, m.launch(""))
	m.wait(time.Second)
	wantNotes(t, m.launch(""), "shortened", "checked 1 skill")
}

func TestCancelledScanIsRetriedSoon(t *testing.T) {
	m := newMachine(t)
	m.write(generated, longSkill)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantNotes(t, m.finish(Prepare(ctx, m.Request), "", ""))
	m.wait(scanSoon)
	wantNotes(t, m.launch(""), "shortened", "checked 1 skill")
}

func TestUserSkillsAreOnlyDiagnosed(t *testing.T) {
	m := newMachine(t)
	paths := []string{
		m.write("skills/a/SKILL.md", longSkill),
		m.write("../.agents/skills/a/SKILL.md", longSkill),
		m.write(filepath.Join(m.Dir, ".agents/skills/a/SKILL.md"), longSkill),
	}
	wantNotes(t, m.launch(""), "not generated", "not generated", "not generated", "checked 3 skills")
	for _, path := range paths {
		if read(t, path) != longSkill {
			t.Errorf("%s was changed", path)
		}
	}
}

func TestLinksOutOfTheCache(t *testing.T) {
	for link, c := range map[string]struct {
		target string
		notes  []string
	}{
		"plugins/cache/SKILL.md": {"../../own/cache/a/SKILL.md", []string{"not generated", "checked 1 skill"}},
		"plugins/cache/a":        {"../../own/cache/a", []string{"not generated", "checked 1 skill"}},
		"plugins/cache/all":      {"../../own", nil},
		"plugins/cache":          {"../own/cache", []string{"symbolic link"}},
		"plugins":                {"own", []string{"symbolic link"}},
	} {
		t.Run(link, func(t *testing.T) {
			m := newMachine(t)
			own := m.write("own/cache/a/SKILL.md", longSkill)
			link := filepath.Join(m.home, link)
			check(t, os.MkdirAll(filepath.Dir(link), 0o755))
			check(t, os.Symlink(c.target, link))
			wantNotes(t, m.launch(""), c.notes...)
			if read(t, own) != longSkill {
				t.Error("written through the link")
			}
		})
	}
}

func TestBackupReplacesALink(t *testing.T) {
	m := newMachine(t)
	own := m.write("own", "mine")
	check(t, os.Symlink(own, m.write(generated, longSkill)+backupSuffix))
	wantNotes(t, m.launch(""), "shortened", "checked 1 skill")
	if read(t, own) != "mine" {
		t.Error("written through the link")
	}
}

func TestUnusableSkills(t *testing.T) {
	long := strings.Repeat("x", 1025)
	for _, c := range []struct{ text, note string }{
		{"", "no front matter"},
		{"\ufeff" + longSkill, "no front matter"},
		{"---\ndescription: " + long + "\n", "no front matter"},
		{"---\n---\n", "no description"},
		{"---\ndescription: [a]\n---\n", "no description"},
		{"---\ndescription: a: " + long + "\n---\n", "not valid YAML"},
		{"---\ndescription: a\ndescription: " + long + "\n---\n", "not valid YAML"},
		{"---\ndescription: &d " + long + "\nsummary: *d\n---\n", "cannot be cut safely"},
		{"---\nsummary: &d " + long + "\ndescription: *d\n---\n", "cannot be cut safely"},
		{longSkill + strings.Repeat("x", maxFile), "larger than 1 MiB"},
	} {
		m := newMachine(t)
		path := m.write(generated, c.text)
		wantNotes(t, m.launch(""), c.note, "checked 1 skill")
		if read(t, path) != c.text {
			t.Errorf("changed: %.40q", c.text)
		}
	}
}

func TestPipeDoesNotBlock(t *testing.T) {
	m := newMachine(t)
	path := m.write(generated, "")
	check(t, os.Remove(path))
	check(t, syscall.Mkfifo(path, 0o644))
	wantNotes(t, m.launch(""), "not a regular file", "checked 1 skill")
}

func TestSkillNotesAreBounded(t *testing.T) {
	m := newMachine(t)
	for i := range maxSkillNotes + 5 {
		m.write(fmt.Sprintf("skills/%d/SKILL.md", i), "")
	}
	wantNotes(t, m.launch("")[maxSkillNotes:], "5 more findings", "checked 25 skills")
}

func TestPublishedSkills(t *testing.T) {
	data := testenv.Sample(t)
	for name, length := range map[string]int{ // measured with PyYAML; 0 is invalid
		"crlf": 225, "folded-too-long": 1086, "plain-too-long": 1223, "non-ascii-edge": 1022, "single-quoted-edge": 1017,
		"double-quoted": 652, "literal-block": 446, "openclaw-requires": 599, "invalid-backtick": 0, "invalid-colon": 0,
	} {
		t.Run(name, func(t *testing.T) {
			samples, _ := filepath.Glob(filepath.Join(data, "skill-md", name, "*", skillFile))
			if len(samples) != 1 {
				t.Fatalf("samples = %q, want one", samples)
			}
			m, text := newMachine(t), read(t, samples[0])
			if k, _ := parseSkill([]byte(text)); k.length() != length {
				t.Errorf("length = %d, want %d", k.length(), length)
			}
			path := m.write(generated, text)
			notes := m.launch("")
			switch {
			case length > maxDescription:
				wantNotes(t, notes, "shortened", "checked")
				wantCut(t, text, read(t, path))
				path += backupSuffix
			case length == 0:
				wantNotes(t, notes, "not valid YAML", "checked")
			default:
				wantNotes(t, notes, "checked")
			}
			if read(t, path) != text {
				t.Errorf("%s is not the original", path)
			}
		})
	}
}
