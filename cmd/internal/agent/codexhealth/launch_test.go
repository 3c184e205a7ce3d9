package codexhealth

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

const thread = "01a2ad27-9f50-7d63-9b64-7e28ca3c1a4e"

// A machine has a Codex home, and stores Memory as JSON between launches.
type machine struct {
	t *testing.T
	Request
	home string
}

func newMachine(t *testing.T) *machine {
	user := t.TempDir()
	return &machine{t: t, home: filepath.Join(user, ".codex"), Request: Request{
		Provider: spec.Provider{Health: spec.LaunchHealth{RepairSkills: true, StripOpenAIEnv: true, MCPCooldown: true, CheckResume: true}},
		Env:      []string{"HOME=" + user, "PATH=" + os.Getenv("PATH")},
		Dir:      t.TempDir(),
		Now:      time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC),
		Exec:     proc.Run,
	}}
}

func (m *machine) prepare() *Launch { return Prepare(m.t.Context(), m.Request) }

func (m *machine) finish(l *Launch, session, stderr string) []string {
	m.t.Helper()
	_, err := io.WriteString(l.Stderr(), stderr)
	check(m.t, err)
	notes, remember := l.Finish(session, m.Now)
	remember(&m.Memory)
	stored, err := json.Marshal(m.Memory)
	check(m.t, err)
	m.Memory = Memory{}
	check(m.t, json.Unmarshal(stored, &m.Memory))
	return notes
}

func (m *machine) launch(stderr string) []string { return m.finish(m.prepare(), thread, stderr) }

func (m *machine) wait(d time.Duration) { m.Now = m.Now.Add(d) }

// write makes a file, under Codex's home unless its path is absolute.
func (m *machine) write(name, text string) string {
	m.t.Helper()
	path := resolve(m.home, name)
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(m.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantNotes expects one note for each fragment, in order.
func wantNotes(t *testing.T, notes []string, fragments ...string) {
	t.Helper()
	if !slices.EqualFunc(notes, fragments, strings.Contains) {
		t.Errorf("notes:\n%s\nwant:\n%s", strings.Join(notes, "\n"), strings.Join(fragments, "\n"))
	}
}

// wantOverrides expects a -c flag for each setting, and no other argument.
func wantOverrides(t *testing.T, l *Launch, settings ...string) {
	t.Helper()
	var want []string
	for _, s := range settings {
		want = append(want, "-c", s)
	}
	if !slices.Equal(l.Args, want) {
		t.Errorf("args = %q, want %q", l.Args, want)
	}
}

func TestSwitchedOff(t *testing.T) {
	m := newMachine(t)
	m.write("config.toml", servers)
	m.launch(unavailable("slack"))
	m.wait(time.Second)
	m.Memory.NextScan = nil
	path := m.write(generated, longSkill)
	m.Env = append(m.Env, "OPENAI_API_KEY=k")
	m.Resume = "other"
	m.Provider.Health = spec.LaunchHealth{}

	l := m.prepare()
	wantOverrides(t, l)
	wantNotes(t, m.finish(l, thread, unavailable("docs")), "switched off: repair_skills, strip_openai_env, mcp_cooldown, check_resume")
	if !slices.Equal(l.Env, m.Env) || read(t, path) != longSkill || len(m.Memory.NextScan) != 0 || len(m.Memory.Servers) != 1 {
		t.Errorf("something was done: env %q, memory %+v", l.Env, m.Memory)
	}
}

func TestCodexHome(t *testing.T) {
	for want, env := range map[string][]string{
		"/u/.codex": {"HOME=/old", "HOME=/u", "CODEX_HOME="},
		"/c":        {"CODEX_HOME=/c/", "HOME=/u"},
		"/work/c":   {"CODEX_HOME=c"},
	} {
		if got := provider.CodexHome(env, "/work"); got != want {
			t.Errorf("home in %q = %q, want %q", env, got, want)
		}
	}
	m := newMachine(t)
	wantNotes(t, m.launch(""))
}

func TestOpenAIEnv(t *testing.T) {
	inherited := []string{"OPENAI_API_KEY=a", "OPENAI_BASE_URL=b", "OPENAI_API_KEY_2=c", "OPENAI_API_KEY=d"}
	for name, c := range map[string]struct {
		env         map[string]string
		keyEnv      string
		kept, notes []string
	}{
		"inherited":   {nil, "", inherited[2:3], []string{"removed the inherited OPENAI_API_KEY", "removed the inherited OPENAI_BASE_URL"}},
		"env":         {map[string]string{"OPENAI_BASE_URL": "b"}, "", inherited[1:3], []string{"OPENAI_API_KEY"}},
		"api_key_env": {nil, "OPENAI_API_KEY", []string{inherited[0], inherited[2], inherited[3]}, []string{"OPENAI_BASE_URL"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Provider.Env, m.Provider.APIKeyEnv = c.env, c.keyEnv
			m.Env = append(m.Env, inherited...)
			l := m.prepare()
			if !slices.Equal(l.Env[2:], c.kept) || !slices.Equal(m.Env[2:], inherited) {
				t.Errorf("env = %q, want %q; the caller's is now %q", l.Env[2:], c.kept, m.Env[2:])
			}
			wantNotes(t, m.finish(l, thread, ""), c.notes...)
		})
	}
}

func TestForceHTTPS(t *testing.T) {
	const copied = `model_providers.walle-https={name="OpenAI",wire_api="responses",requires_openai_auth=true,` +
		`supports_websockets=false,request_max_retries=0,stream_max_retries=0`
	const chosen = `model_provider="walle-https"`
	for name, c := range map[string]struct {
		config, baseURL string
		want, notes     []string
	}{
		"built in":   {"", "", []string{copied + "}", chosen}, []string{"WebSockets are off"}},
		"proxy":      {`openai_base_url = "http://127.0.0.1:1/v1"`, "", []string{copied + `,base_url="http://127.0.0.1:1/v1"}`, chosen}, []string{"WebSockets are off"}},
		"custom":     {"model_provider = 'own'\n[model_providers.own]\nname = 'Own'", "", []string{"model_providers.own.supports_websockets=false"}, []string{"WebSockets are off"}},
		"local":      {"model_provider = 'ollama'", "", nil, []string{`skipped: model provider "ollama"`}},
		"base_url":   {"", "http://127.0.0.1:1/v1", nil, []string{"skipped: the Provider has its own"}},
		"unreadable": {"model_provider = ", "", nil, []string{"not a valid Codex config", "skipped"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write("config.toml", c.config)
			m.Provider.Health.ForceHTTPS, m.Provider.BaseURL = true, c.baseURL
			l := m.prepare()
			wantOverrides(t, l, c.want...)
			wantNotes(t, m.finish(l, thread, ""), c.notes...)
		})
	}
}
