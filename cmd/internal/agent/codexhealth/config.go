package codexhealth

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/walle/walle/cmd/internal/engine/disk"
)

// A config is the part of Codex's config.toml that bears on a launch.
type config struct {
	ModelProvider  string              `toml:"model_provider"`
	ModelProviders map[string]struct{} `toml:"model_providers"`
	OpenAIBaseURL  string              `toml:"openai_base_url"`
	SQLiteHome     string              `toml:"sqlite_home"`
	Servers        map[string]server   `toml:"mcp_servers"`

	unreadable bool
}

// userConfig returns the config in Codex's home, if this launch will load it.
func (l *Launch) userConfig() config {
	if strings.Contains(l.request.Provider.Command.String(), "--ignore-user-config") {
		return config{}
	}
	return l.readConfig(filepath.Join(l.home, "config.toml"))
}

// projectConfigs returns the configs that Codex lays over the user's if it
// trusts the project.
func (l *Launch) projectConfigs() []config {
	var configs []config
	for _, dir := range projectDirs(l.request.Dir) {
		if dir = filepath.Join(dir, ".codex"); !disk.Same(dir, l.home) {
			configs = append(configs, l.readConfig(filepath.Join(dir, "config.toml")))
		}
	}
	return configs
}

func (l *Launch) readConfig(path string) config {
	var c config
	text, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c
	}
	if err != nil {
		l.notef("cannot read %s: %v", path, cause(err))
		return config{unreadable: true}
	}
	if toml.Unmarshal(text, &c) != nil { // the parser's message may quote a secret
		l.notef("cannot read %s: not a valid Codex config", path)
		return config{unreadable: true}
	}
	return c
}

// projectDirs returns dir and its parents up to the root of its repository, or
// dir alone if it is in none.
func projectDirs(dir string) []string {
	var dirs []string
	for d := filepath.Clean(dir); ; d = filepath.Dir(d) {
		dirs = append(dirs, d)
		if disk.Exists(filepath.Join(d, ".git")) {
			return dirs
		}
		if d == filepath.Dir(d) {
			return dirs[:1]
		}
	}
}

// override sets a config key for this launch only. The value is TOML.
func (l *Launch) override(key, value string) {
	l.Args = append(l.Args, "-c", key+"="+value)
}

// isBareKey reports whether name can be part of a dotted key: Codex splits
// those at every dot, quoted or not.
func isBareKey(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}
