package shell

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs a command given in its arguments.
type wrapper struct {
	valued   string // its options that take a value
	script   string // those whose value is shell text
	chdir    string // those whose value is the folder to run in
	idle     string // those with which it runs nothing
	skip     int    // operands that come before the command
	joins    bool   // it hands its operands to a shell, as one line
	login    bool   // with no command, it starts a shell
	elevates bool
	remote   bool
}

// every is more operands than a script can hold.
const every = maxScript

func wrapperFor(name string) (wrapper, bool) {
	switch name {
	case "sudo", "doas", "pkexec", "run0":
		return wrapper{
			valued: "-u -g -h -p -C -R -r -t -T -U --user --group --host --prompt --role --type --chroot --close-from --command-timeout",
			chdir:  "-D --chdir", idle: "-l --list", login: true, elevates: true,
		}, true
	case "su", "runuser":
		return wrapper{valued: "-s -g -G -u --shell --group --user", script: "-c --command", skip: 1, login: true, elevates: true}, true
	case "ssh":
		return wrapper{valued: sshValued, skip: 1, joins: true, login: true, remote: true}, true
	case "env":
		return wrapper{valued: "-u -P -a --unset --argv0", script: "-S --split-string", chdir: "-C --chdir"}, true
	case "nohup", "setsid", "busybox", "toybox", "noglob", "unbuffer", "chronic", "fakeroot", "coproc", "arch", "xcrun":
		return wrapper{}, true
	case "exec":
		return wrapper{valued: "-a"}, true
	case "time":
		return wrapper{valued: "-f -o --format --output"}, true
	case "nice", "ionice":
		return wrapper{valued: "-n -c --adjustment --class --classdata"}, true
	case "stdbuf":
		return wrapper{valued: "-i -o -e --input --output --error"}, true
	case "caffeinate":
		return wrapper{valued: "-t -w"}, true
	case "sshpass":
		return wrapper{valued: "-p -f -d -P"}, true
	case "strace", "ltrace":
		return wrapper{valued: "-e -o -p -s -u -E -P"}, true
	case "unshare", "nsenter", "systemd-run":
		return wrapper{valued: "-t --target --unit --property"}, true
	case "timeout":
		return wrapper{valued: "-k -s --kill-after --signal", skip: 1}, true
	case "taskset", "chrt", "chroot", "gosu":
		return wrapper{skip: 1}, true
	case "flock":
		return wrapper{valued: "-w -E --timeout --wait", script: "-c --command", skip: 1}, true
	case "script":
		return wrapper{script: "-c --command", skip: 1}, true
	case "nix-shell":
		return wrapper{script: "--run --command", skip: every}, true
	case "screen":
		return wrapper{valued: "-S -t -c -p -X"}, true
	case "watch":
		return wrapper{valued: "-n -q --interval", joins: true}, true
	case "parallel":
		return wrapper{valued: "-j -n -N -I -a -S --jobs", joins: true, login: true}, true
	case "at", "batch":
		return wrapper{valued: "-f -q -t", skip: every, login: true}, true
	case "npx", "bunx", "uvx":
		return wrapper{valued: "-p --package --from --with", script: "-c --call"}, true
	}
	return wrapper{}, false
}

// subWrapper finds a wrapper that is one verb of a program, as in docker exec.
func subWrapper(c *Command) (wr wrapper, args []Word, ok bool) {
	args = c.fromVerb()
	container := Among(c.Name, "docker podman nerdctl docker-compose")
	if container && len(args) > 0 && Among(args[0].Text, "compose container") {
		_, args, _ = leading(args[1:], valued(c.Name), "")
	}
	if len(args) == 0 {
		return wrapper{}, nil, false
	}
	verb, args := args[0].Text, args[1:]
	switch use := c.Name + " " + verb; {
	case container && Among(verb, "exec run"):
		const options = "-e -u -v -p -l -h -m --env --env-file --user --volume --publish --name --network --mount --platform " +
			"--label --entrypoint --hostname --memory --cpus --restart --pull --add-host --cap-add --device --gpus"
		return wrapper{valued: options, chdir: "-w --workdir", skip: 1, remote: true}, args, true
	case use == "kubectl exec", use == "oc exec":
		return wrapper{valued: "-c --container " + valued(c.Name), skip: 1, remote: true}, args, true
	case verb == "run" && Among(c.Name, "uv poetry pipenv pdm hatch conda mamba micromamba pixi"),
		verb == "exec" && Among(c.Name, "bundle npm pnpm yarn rbenv pyenv"):
		return wrapper{valued: "-n -p --name --with --python --project --group --extra --package", script: "-c --call"}, args, true
	case c.Name == "tmux" && Among(verb, "new new-session neww new-window splitw split-window run run-shell send send-keys"):
		return wrapper{valued: "-s -t -n -e -x -y -F", chdir: "-c", joins: true}, args, true
	case use == "direnv exec", use == "git bisect":
		return wrapper{skip: 1}, args, true
	case use == "git submodule" && slices.Contains(texts(args), "foreach"):
		return wrapper{skip: 1, joins: true}, args, true
	}
	return wrapper{}, nil, false
}

func (w *walker) unwrap(c *Command, wr wrapper, args []Word) {
	options, rest := wr.split(args)
	if has(options, wr.idle) {
		return
	}
	w.elevated, w.remote = w.elevated || wr.elevates, w.remote || wr.remote
	for _, dir := range valuesOf(options, wr.chdir) {
		w.enter(dir)
	}
	for ; len(rest) > 0 && !wr.joins; rest = rest[1:] {
		name, value, ok := strings.Cut(rest[0].Text, "=")
		if !ok || name == "" || strings.ContainsAny(name, "/$ ") {
			break
		}
		w.set(name, Word{Text: value, Open: rest[0].Open, From: rest[0].From})
	}
	switch scripts := valuesOf(options, wr.script); {
	case scripts != nil && c.Name == "env":
		w.script(c, "env "+scripts[0].Text+" "+sourceOf(rest))
	case scripts != nil:
		w.script(c, scripts[0].Text)
	case len(rest) == 0 && wr.login:
		w.runInput(c, c.Feeds, w.script)
	case wr.joins:
		w.script(c, joined(rest, " ").Text)
	case len(rest) > 0:
		w.run(&Command{Source: sourceOf(rest)}, rest)
	}
}

// split parts the wrapper's own options from the command.
func (wr wrapper) split(args []Word) (options []Option, rest []Word) {
	for skip := wr.skip; ; {
		read, rest, _ := leading(args, wr.valued+" "+wr.script+" "+wr.chdir, wr.script)
		options = append(options, read...)
		if wr.elevates && wr.skip > 0 && has(read, "-u --user") { // then runuser takes no operand for it
			skip = 0
		}
		switch {
		case len(rest) == 0 || has(read, wr.script):
			return options, rest
		case rest[0].Text == "-": // as in env - and su -
		case skip == 0:
			return options, rest
		default:
			skip--
		}
		args = rest[1:]
	}
}

func sourceOf(words []Word) string {
	var sources []string
	for _, w := range words {
		if w.source != "" && (sources == nil || sources[len(sources)-1] != w.source) { // the fields of one word share it
			sources = append(sources, w.source)
		}
	}
	return strings.Join(sources, " ")
}
