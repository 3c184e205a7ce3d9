package shell

import (
	"slices"
	"strings"
)

// An Option is one flag, out of its cluster: -rf is -r and -f.
type Option struct {
	Name  string
	Value Word
}

// Is reports whether o is among names, or is short for a long one of them.
func (o Option) Is(names string) bool {
	return Among(o.Name, names) || len(o.Name) > len("--") && strings.Contains(" "+names, " "+o.Name)
}

// Has reports whether c was given any of the options.
func (c *Command) Has(names string) bool { return has(c.Options, names) }

func has(options []Option, names string) bool {
	return slices.ContainsFunc(options, func(o Option) bool { return o.Is(names) })
}

func valuesOf(options []Option, names string) (values []Word) {
	for _, o := range options {
		if o.Is(names) {
			values = append(values, o.Value)
		}
	}
	return values
}

// leading reads the options up to the first operand, or through one of those in last.
// Those in valued take a value. It reports whether it read a "--".
func leading(args []Word, valued, last string) (options []Option, rest []Word, ended bool) {
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' {
		arg := args[0]
		if args = args[1:]; arg.Text == "--" {
			return options, args, true
		}
		read, wantsValue := cluster(arg, valued)
		final := &read[len(read)-1]
		if wantsValue && len(args) > 0 {
			final.Value, args = args[0], args[1:]
		}
		if options = append(options, read...); final.Is(last) {
			break
		}
	}
	return options, args, false
}

// cluster reads one argument, and reports whether the next is the value of its last option.
func cluster(arg Word, valued string) (options []Option, wantsValue bool) {
	text := arg.Text
	if strings.HasPrefix(text, "--") {
		name, value, attached := strings.Cut(text, "=")
		arg.Text = value
		o := Option{name, arg}
		return []Option{o}, !attached && o.Is(valued)
	}
	for i := 1; i < len(text); i++ {
		name := "-" + text[i:i+1]
		if Among(name, valued) {
			arg.Text = text[i+1:]
			return append(options, Option{name, arg}), arg.Text == ""
		}
		options = append(options, Option{Name: name})
	}
	return options, false
}

// permuted reads options wherever they stand, as GNU programs do.
func permuted(args []Word, valued string) (options []Option, operands []Word) {
	for len(args) > 0 {
		read, rest, ended := leading(args, valued, "")
		if options = append(options, read...); ended || len(rest) == 0 {
			return options, append(operands, rest...)
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return options, operands
}

// fromVerb returns the arguments from the first operand on.
func (c *Command) fromVerb() []Word {
	_, rest, _ := leading(c.Args, valued(c.Name), "")
	return rest
}

const sshValued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"

// valued returns the options of a program that take a value, so far as it matters
// that the value is not taken for an operand or for more options.
func valued(name string) string {
	switch name {
	case "git":
		return "-C -c -m -o --git-dir --work-tree --namespace --config-env --attr-source --message --push-option --exclude"
	case "docker", "podman", "nerdctl", "docker-compose":
		return "-H -c -f -p --host --context --config --file --project-name --profile --env-file"
	case "kubectl", "oc", "helm":
		return "-n -s --namespace --context --kubeconfig --cluster --server"
	case "systemctl":
		return "-H -M -t -p -s --host --machine --type --property --signal"
	case "cp", "mv", "ln":
		return "-t -S --target-directory --suffix"
	case "install":
		return "-t -S -m -o -g --target-directory --suffix --mode --owner --group"
	case "touch", "truncate":
		return "-r -d -t -s --reference --date --size"
	case "sed":
		return "-e -f -l --expression --file"
	case "grep", "egrep", "fgrep", "rg":
		return "-e -f -m -A -B -C -g --regexp --file --glob --include --exclude --exclude-dir"
	case "awk", "gawk", "mawk":
		return "-F -v -f -i --include"
	case "perl", "ruby":
		return "-e -E -I -M -r"
	case "go", "gpg", "cc", "gcc", "g++", "clang", "rustc":
		return "-o --output"
	case "tmux":
		return "-L -S -f"
	case "sort":
		return "-o -k -t --output"
	case "tar":
		return "-f -C --file --directory --exclude"
	case "unzip", "patch":
		return "-d"
	case "curl":
		return "-o -d -F -T -H -u -X -A -e -b -c -D -E -K -m -w -x --output --output-dir --header --user --request " +
			"--data-binary --data-raw --data-urlencode --form --json --upload-file --cert --cacert --key --oauth2-bearer"
	case "wget":
		return "-O -P -o --output-document --directory-prefix --header --post-file --post-data --body-file"
	case "ssh":
		return sshValued
	case "scp", "sftp":
		return "-c -F -i -J -l -o -P -S"
	case "rsync":
		return "-e -f --rsh --exclude --include --filter --exclude-from"
	}
	return ""
}
