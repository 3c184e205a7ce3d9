// Package git says how walle runs git, with nobody watching. It starts nothing itself,
// since each caller has its own place to run it in and to put what it says.
package git

import (
	"slices"
	"strconv"
	"strings"
)

// Env returns env as git needs it in a worktree with nobody watching: bound to
// no other repository, never prompting, and not recording upstreams in the
// repository's config, which a confined job cannot write.
func Env(env []string) []string {
	settings := 0
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		if name == "GIT_CONFIG_COUNT" {
			settings, _ = strconv.Atoi(value)
		}
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	n := strconv.Itoa(settings)
	return append(env, "GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never",
		"GIT_CONFIG_KEY_"+n+"=branch.autoSetupMerge", "GIT_CONFIG_VALUE_"+n+"=false", "GIT_CONFIG_COUNT="+strconv.Itoa(settings+1))
}

// Args puts before args the options with which git asks nobody for a password, and
// starts no upkeep. It runs no hook or monitor either: one may come from a commit
// just fetched, or from an agent.
func Args(args ...string) []string {
	return append([]string{
		"-c", "credential.interactive=false", "-c", "core.askPass=",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
	}, args...)
}

// Argv is Args after the program's name.
func Argv(args ...string) []string { return append([]string{"git"}, Args(args...)...) }
