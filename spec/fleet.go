package spec

import (
	"path/filepath"
	"strings"
	"time"
)

// A Fleet is the etcd through which several hosts share one recipe folder's state.
type Fleet struct {
	Endpoints   []string      `json:"endpoints"` // empty only if the Settings that name it are invalid
	Prefix      string        `json:"prefix"`
	CAFile      string        `json:"ca_file,omitempty"`
	CertFile    string        `json:"cert_file,omitempty"`
	KeyFile     string        `json:"key_file,omitempty"`
	User        string        `json:"user,omitempty"`
	PasswordEnv string        `json:"password_env,omitempty"`
	LeaseTTL    time.Duration `json:"lease_ttl"`

	Labels map[string][]string `json:"labels,omitempty"` // the hosts that have each
}

// An Origin is the two folders that a job's paths were resolved against, and which may
// differ from host to host. A job that was not loaded from a recipe folder has none.
type Origin struct {
	Recipes string `json:"recipes"`
	Home    string `json:"home,omitempty"`
}

// Portable returns text with recipes and home in place of those folders, so that
// it is the same wherever they are.
func (o Origin) Portable(text, recipes, home string) string {
	return replaceFolder(replaceFolder(text, o.Recipes, recipes), o.Home, home)
}

func replaceFolder(text, folder, with string) string {
	if !filepath.IsAbs(folder) || folder == "/" || !strings.Contains(text, folder) {
		return text
	}
	inName := func(c byte) bool {
		return c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.'
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, folder)
		switch out.WriteString(before); {
		case !found:
			return out.String()
		case before != "" && inName(before[len(before)-1]) || after != "" && inName(after[0]):
			out.WriteString(folder)
		default:
			out.WriteString(with)
		}
		text = after
	}
}
