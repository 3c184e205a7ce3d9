package blocklist

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/cmd/internal/engine/disk"
)

// A place is a kind of path.
type place int

const (
	system     place = iota + 1
	vital            // a tree that is not to be lost: the system, a home, the workspace, or one not known
	device           // but not /dev/null and its like
	socket           // bash's /dev/tcp
	access           // it says who may log in
	credential       // a login that a tool keeps
	secret           // that, or what a project keeps: fine to read, but not to send
	settings         // the Policy, what says where that is, or where a CLI's hooks are set
	unknown
)

// Paths are compared in lower case, since macOS ignores case.
const (
	systemFolders = "etc usr var boot bin sbin lib lib32 lib64 sys proc system library"
	scratch       = "/var/tmp /var/tmp/* /var/folders/* /proc/self/fd/*"
	// No workspace makes these its own.
	shared = "/usr/bin* /usr/sbin* /usr/lib* /usr/include* /usr/share /usr/local /usr/local/bin /usr/local/sbin /usr/local/lib " +
		"/usr/local/etc* /var/lib /var/log* /var/spool* /var/db* /var/run* /var/cache"
	harmlessDevices = "/dev/null /dev/zero /dev/full /dev/std* /dev/tty /dev/fd/* /dev/pts/* /dev/shm /dev/shm/* /dev/*random /dev/null/*"
	sockets         = "/dev/tcp/* /dev/udp/*"
	accessFiles     = "*/authorized_keys */authorized_keys2 */.ssh/rc */.rhosts /etc/ssh /etc/ssh/* /etc/sudoers* /etc/passwd /etc/shadow " +
		"/etc/group /etc/pam.d/* /etc/hosts.allow /etc/hosts.deny /etc/ufw/*"
	credentials = "*/.ssh */.ssh/* */id_rsa */id_dsa */id_ecdsa */id_ed25519 */.aws */.aws/credentials */.aws/sso/* */.aws/[*] */.netrc */.pgpass " +
		"*/.git-credentials */.pypirc */.docker/config.json */.kube/config */.gnupg */.gnupg/* */.config/gh/hosts.yml */.config/gcloud " +
		"*/.config/gcloud/* */.azure/*token* */.vault-token */.cargo/credentials* */.claude/.credentials.json */.codex/auth.json " +
		"*/.gemini/oauth_creds.json */library/keychains* /etc/shadow /etc/gshadow /etc/ssh/ssh_host_*_key /proc/*/environ"
	secrets   = "*/.env */.env.* */.env[*] *.env *.pem *.key *.p12 *.pfx */.npmrc */credentials */credentials.json */secrets.* /etc/passwd"
	hookFiles = "*/.claude/settings.json */.claude/settings.local.json */.codex/hooks.json */.codex/config.toml */.gemini/settings.json"
	published = "*.pub */known_hosts* */.ssh/config */authorized_keys* *.example *.sample *.template"
)

// A machine answers where paths lie. It looks at links, and at nothing else on disk.
type machine struct {
	Setting
	own      []string // folders that are the user's, wherever they are
	resolved map[string]string
}

// holds goes by the path as it is written and by where it leads.
func (m *machine) holds(p place, f shell.File) bool {
	if f.Open && (p == unknown || p == vital) {
		return true
	}
	written := normal(f.Path)
	if m.lies(p, written) {
		return true
	}
	if strings.HasPrefix(written, "/dev/") || strings.HasPrefix(written, "/proc/") { // their links are this process's own
		return false
	}
	leads := path.Join(m.resolve(path.Dir(f.Path)), path.Base(f.Path))
	if f.Use != shell.Alter {
		leads = m.resolve(f.Path)
	}
	return leads != f.Path && m.lies(p, normal(leads))
}

func (m *machine) lies(p place, name string) bool {
	switch p {
	case system:
		return isSystem(name) && !slices.ContainsFunc(m.owned(), func(dir string) bool { return claimable(dir) && within(name, dir) })
	case vital:
		name = strings.TrimSuffix(name, "/*")
		return strings.Count(name, "/") < 2 || path.Base(name) == ".git" || m.lies(system, name) ||
			slices.ContainsFunc(m.owned(), func(dir string) bool { return within(dir, name) })
	case device:
		return strings.HasPrefix(name, "/dev/") && !shell.Among(name, harmlessDevices) && !shell.Among(name, sockets)
	case socket:
		return shell.Among(name, sockets)
	case access:
		return shell.Among(name, accessFiles)
	case credential:
		return isCredential(name)
	case secret:
		return isSecret(name)
	case settings:
		policy, _ := path.Match(name, normal(m.Policy)) // name may be a glob
		return policy || shell.Among(name, hookFiles) || strings.HasSuffix(name, "/.walle/installed.json")
	}
	return false
}

func isCredential(name string) bool {
	return shell.Among(name, credentials) && !shell.Among(name, published)
}

func isSecret(name string) bool {
	return isCredential(name) || shell.Among(name, secrets) && !shell.Among(name, published)
}

func isSystem(name string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	for folder := range strings.FieldsSeq(systemFolders) {
		if ok, _ := path.Match(top, folder); ok { // top may be a glob
			return !shell.Among(name, scratch)
		}
	}
	return name == "/"
}

// claimable reports whether a folder among the system's can be somebody's own.
func claimable(dir string) bool {
	return shell.Among(dir, "/var/?* /usr/?*") && !shell.Among(dir, shared)
}

func (m *machine) owned() []string {
	if m.own == nil {
		home, _ := os.UserHomeDir()
		for _, dir := range []string{m.Workspace, os.TempDir(), home} {
			if dir != "" {
				m.own = append(m.own, normal(dir), normal(m.resolve(dir)))
			}
		}
	}
	return m.own
}

func (m *machine) resolve(name string) string {
	if m.resolved == nil {
		m.resolved = map[string]string{}
	}
	if _, ok := m.resolved[name]; !ok {
		m.resolved[name] = disk.Resolve(name)
	}
	return m.resolved[name]
}

// normal undoes macOS's links from /etc, /tmp and /var into /private.
func normal(name string) string {
	name = strings.ToLower(path.Clean(name))
	if rest, ok := strings.CutPrefix(name, "/private/"); ok {
		return "/" + rest
	}
	return name
}

func within(name, dir string) bool { return strings.HasPrefix(name+"/", dir+"/") }
