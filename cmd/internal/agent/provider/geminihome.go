package provider

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/environ"
)

// geminiHome makes a home for one launch: links to all that the user has, with a
// copy of their settings that adds walle's. Gemini CLI has no flag for settings,
// and skips a system settings file that root does not own.
func geminiHome(r Request, env environ.Env) (string, error) {
	settings, err := geminiSettings(r, env)
	if err != nil {
		return "", err
	}
	home, err := os.MkdirTemp(r.Temp, "gemini-")
	if err != nil {
		return "", err
	}
	own, folder := geminiFolder(env), filepath.Join(home, ".gemini")
	// Sessions must outlive the launch, so their folders have to be there to be linked.
	err = errors.Join(os.MkdirAll(filepath.Join(own, "tmp"), 0o700), os.MkdirAll(filepath.Join(own, "history"), 0o700), os.Mkdir(folder, 0o700))
	entries, _ := os.ReadDir(own)
	for _, e := range entries {
		if e.Name() != settingsFile {
			err = errors.Join(err, os.Symlink(filepath.Join(own, e.Name()), filepath.Join(folder, e.Name())))
		}
	}
	for _, name := range []string{".agents", ".env"} {
		err = errors.Join(err, os.Symlink(filepath.Join(geminiUserHome(env), name), filepath.Join(home, name)))
	}
	return home, errors.Join(err, os.WriteFile(filepath.Join(folder, settingsFile), settings, 0o600))
}

const settingsFile = "settings.json"

func geminiSettings(r Request, env environ.Env) ([]byte, error) {
	s, err := readSettings(filepath.Join(geminiFolder(env), settingsFile))
	if err != nil {
		return nil, err
	}
	s.set(1, "general", "maxAttempts")
	s.set(false, "general", "enableAutoUpdate")
	s.set(false, "privacy", "usageStatisticsEnabled")
	p := r.Route.Provider
	if p.APIKeyEnv != "" || env.Get("GEMINI_API_KEY") != "" && (p.BaseURL != "" || s.get("security", "auth", "selectedType") == nil) {
		s.set("gemini-api-key", "security", "auth", "selectedType")
	}
	if r.Hook != nil {
		if err := checkGeminiHooks(r.Dir, env); err != nil {
			return nil, err
		}
		var groups []any
		_ = json.Unmarshal(s.get("hooks", "BeforeTool"), &groups) // the user may have none
		// Settings can disable a hook by name, so this one's cannot be known beforehand.
		ours := hookCommand{"walle-" + rand.Text(), "command", hookScript(r.Hook), hookTimeout.Milliseconds()}
		s.set(append(groups, hookGroup{".*", []hookCommand{ours}}), "hooks", "BeforeTool")
		s.set(true, "hooksConfig", "enabled")
	}
	return json.Marshal(s)
}

// checkGeminiHooks looks at the settings that outrank the user's.
func checkGeminiHooks(dir string, env environ.Env) error {
	for _, path := range []string{
		filepath.Join(dir, ".gemini", settingsFile), env.Get("GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
		"/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json",
	} {
		s, _ := readSettings(path) // Gemini CLI will not use what cannot be read either
		if enabled := string(s.get("hooksConfig", "enabled")); enabled != "" && enabled != "true" {
			return fmt.Errorf("%s turns hooks off, so tool calls could not be checked; remove hooksConfig.enabled from it", path)
		}
	}
	return nil
}

// settings are someone else's JSON object, kept whole whatever is in it.
type settings map[string]json.RawMessage

var stringOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("(?:[^"\\]|\\.)*")|//[^\n]*|/\*(?s:.*?)\*/`)
})

func readSettings(path string) (settings, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings{}, nil
	} else if err != nil {
		return nil, err
	}
	var s settings
	if err := json.Unmarshal(stringOrComment().ReplaceAll(data, []byte("$1")), &s); err != nil || s == nil {
		return nil, fmt.Errorf("%s is not a JSON object; correct it, or remove it", path)
	}
	return s, nil
}

func (s settings) child(key string) settings {
	var child settings
	if json.Unmarshal(s[key], &child) != nil || child == nil {
		return settings{}
	}
	return child
}

func (s settings) get(path ...string) json.RawMessage {
	if len(path) == 1 {
		return s[path[0]]
	}
	return s.child(path[0]).get(path[1:]...)
}

func (s settings) set(value any, path ...string) {
	if len(path) > 1 {
		child := s.child(path[0])
		child.set(value, path[1:]...)
		value = child
	}
	s[path[0]], _ = json.Marshal(value) // every value is plain data
}
