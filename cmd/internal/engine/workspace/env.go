package workspace

import (
	"slices"
	"strconv"
	"strings"
)

// GitEnv returns env as git needs it in a worktree with nobody watching: bound to
// no other repository, never prompting, and not recording upstreams in the
// repository's config, which a confined job cannot write.
func GitEnv(env []string) []string {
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
