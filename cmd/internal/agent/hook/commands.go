package hook

import (
	"slices"
	"strings"
)

// unwrap returns the command inside those that only change how it is run.
func unwrap(args []string) []string {
	for len(args) > 1 && !strings.HasPrefix(args[1], "-") {
		switch args[0] {
		case "nice", "nohup", "command", "builtin":
			args = args[1:]
		case "timeout":
			if strings.Trim(args[1], "0123456789.smhd") != "" {
				return args
			}
			args = args[2:]
		default:
			return args
		}
	}
	return args
}

// harmlessVariable reports whether setting it cannot make a program run another.
func harmlessVariable(name string) bool {
	switch name {
	case "CI", "NO_COLOR", "TERM", "TZ", "LANG", "LC_ALL", "CGO_ENABLED", "GOOS", "GOARCH", "NODE_ENV", "RUST_BACKTRACE", "RUST_LOG", "PYTHONUNBUFFERED":
		return true
	}
	return false
}

// inert commands touch no file, and need no rule.
func inert(name string) bool {
	return name == "cd" || name == "pwd" || name == "echo" || name == "true" || name == "false"
}

// onlyReads reports whether a command does no more than the Read tool, which Codex
// does not have. Unless the arguments are plain, they could expand to any option.
func onlyReads(args []string, plain bool) bool {
	lacks := func(options ...string) bool {
		return plain && !slices.ContainsFunc(args[1:], func(arg string) bool {
			return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(arg, option) })
		})
	}
	switch args[0] {
	case "cat", "ls", "head", "tail", "grep", "wc", "nl", "stat", "diff":
		return true
	case "rg":
		return lacks("--pre", "--hostname-bin")
	case "find":
		return lacks("-exec", "-ok", "-delete", "-fprint", "-fls")
	case "git":
		return len(args) > 1 && slices.Contains([]string{"status", "diff", "log", "show", "ls-files", "rev-parse"}, args[1]) && lacks("--ou", "--ext")
	case "sed": // only as in sed -n 10,20p FILE
		return len(args) > 2 && args[1] == "-n" && strings.TrimLeft(args[2], "0123456789,$") == "p" &&
			plain && !slices.ContainsFunc(args[3:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return false
}

// harmlessCommands are rules for what changes nothing, and yet is more than the Read tool does.
func harmlessCommands() []string {
	return []string{
		"Bash(which *)", "Bash(type *)", "Bash(whoami)", "Bash(id *)", "Bash(uname *)", "Bash(date)", "Bash(date +*)", "Bash(ps *)",
		"Bash(df *)", "Bash(du *)", "Bash(jq *)", "Bash(cut *)", "Bash(tr *)", "Bash(sort)", "Bash(uniq)", "Bash(uniq -c)",
		"Bash(basename *)", "Bash(dirname *)", "Bash(realpath *)", "Bash(sleep *)", "Bash(git branch)", "Bash(git blame *)",
	}
}
