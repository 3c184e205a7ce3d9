package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Use is what a command does with a file.
type Use int

// The uses.
const (
	Read  Use = 1 << iota
	Write     // its content, through any link
	Alter     // the name itself: it is made, moved, removed or given other permissions
)

// A File is one that a command names.
type File struct {
	Path string // absolute and clean; it may hold a glob, or an unknown variable
	Use  Use
	Open bool // some of it is not known

	start string // the variable whose unknown value it starts with, if any
}

func files(dirs []string, use Use, words ...Word) (all []File) {
	for _, w := range words {
		switch {
		case w.Text == "" || w.Text == "-":
		case path.IsAbs(w.Text):
			all = append(all, File{path.Clean(w.Text), use, w.Open, ""})
		default:
			for _, dir := range dirs {
				all = append(all, File{path.Join(dir, w.Text), use, w.Open, w.start()})
			}
		}
	}
	return all
}

func (c *Command) files(dirs []string) []File {
	read, written, altered := c.uses()
	return slices.Concat(files(dirs, Read, read...), files(dirs, Write, written...), files(dirs, Alter, altered...))
}

// uses knows the common programs whose arguments say which files they touch.
func (c *Command) uses() (read, written, altered []Word) {
	switch c.Name {
	case "cat", "tac", "head", "tail", "less", "more", "bat", "nl", "base64", "base32", "xxd", "od", "hexdump", "strings",
		"cut", "rev", "diff", "paste":
		return c.Operands, nil, nil
	case "gzip", "gunzip", "bzip2", "xz", "zstd":
		if c.Has("-c -l -t --stdout --list --test") {
			return c.Operands, nil, nil
		}
		return c.Operands, nil, c.Operands
	case "openssl":
		return following(c.Args, "-in"), following(c.Args, "-out -keyout"), nil
	case "7z", "7za", "7zz":
		return nil, prefixed(c.Args, "-o"), nil
	case "sort", "gpg":
		return c.Operands, valuesOf(c.Options, "-o --output"), nil
	case "go", "cc", "gcc", "g++", "clang", "rustc":
		return nil, valuesOf(c.Options, "-o"), nil
	case "git":
		if c.Verb() == "clone" && len(c.Operands) > 2 {
			return nil, after(c.Operands, len(c.Operands)-1), nil
		}
	case "grep", "egrep", "fgrep", "rg", "jq", "yq", "awk", "gawk", "mawk", "sed", "perl", "ruby":
		return c.filterUses()
	case "tee", "truncate", "shred", "touch", "sponge", "vi", "vim", "nano", "ed", "sudoedit":
		return nil, c.Operands, nil
	case "rm", "rmdir", "unlink", "mkdir":
		return nil, nil, c.Operands
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		if c.Has("--reference -[rwxmi]") { // the mode looked like an option
			return nil, nil, c.Operands
		}
		return nil, nil, after(c.Operands, 1)
	case "cp", "install", "mv", "ln", "scp", "rsync":
		return c.copyUses()
	case "dd":
		return prefixed(c.Args, "if="), prefixed(c.Args, "of="), nil
	case "tar":
		return c.tarUses()
	case "zip":
		return after(c.Operands, 1), c.Operands[:min(1, len(c.Operands))], nil
	case "unzip":
		return nil, valuesOf(c.Options, "-d"), nil
	case "patch":
		return nil, append(valuesOf(c.Options, "-d"), c.Operands[:min(1, len(c.Operands))]...), nil
	case "apply_patch":
		return nil, c.patched(), nil
	case "curl", "wget":
		return c.uploads(), c.saves(), nil
	}
	return nil, nil, nil
}

func after(words []Word, n int) []Word { return words[min(n, len(words)):] }

// following returns the values of options that are whole words after one dash.
func following(words []Word, names string) (values []Word) {
	for i, w := range after(words, 1) {
		if Among(words[i].Text, names) {
			values = append(values, w)
		}
	}
	return values
}

func prefixed(words []Word, prefix string) (rests []Word) {
	for _, w := range words {
		if rest, ok := strings.CutPrefix(w.Text, prefix); ok {
			w.Text = atHome(rest)
			rests = append(rests, w)
		}
	}
	return rests
}

// filterUses is for programs that take a pattern or a program, and then files.
func (c *Command) filterUses() (read, written, altered []Word) {
	read = c.Operands
	if c.Name == "sed" && len(read) > 0 && read[0].Text == "" { // macOS: sed -i ''
		read = read[1:]
	}
	inline := c.Has("-e -f --expression --file --regexp") && !Among(c.Name, "jq yq") || c.Name == "perl" && c.Has("-E")
	if !inline {
		read = after(read, 1)
	}
	if Among(c.Name, "sed perl ruby yq *awk") && c.Has("-i --in-place --inplace") {
		return read, read, nil
	}
	return read, nil, nil
}

func (c *Command) copyUses() (read, written, altered []Word) {
	sources, targets := c.Operands, valuesOf(c.Options, "--target-directory")
	if c.Name != "scp" && c.Name != "rsync" { // to them, -t is something else
		targets = valuesOf(c.Options, "-t --target-directory")
	}
	switch last := len(sources) - 1; {
	case c.Name == "install" && c.Has("-d --directory"):
		return nil, nil, sources
	case targets != nil:
	case last > 0:
		sources, targets = sources[:last], []Word{sources[last]}
	default:
		targets = []Word{{Text: "."}}
	}
	target := targets[0]
	if _, there, ok := strings.Cut(target.Text, ":"); ok && c.CopiesOut() {
		target.Text = cmp.Or(there, ".")
	}
	written = []Word{target}
	for _, s := range sources { // in case the target is a folder
		written = append(written, Word{Text: target.Text + "/" + path.Base(s.Text), Open: target.Open})
	}
	switch c.Name {
	case "ln":
		return nil, nil, written
	case "mv":
		return nil, written, sources
	}
	return sources, written, nil
}

// CopiesOut reports whether c copies files to another machine.
func (c *Command) CopiesOut() bool {
	if c.Name != "scp" && c.Name != "rsync" || len(c.Operands) < 2 {
		return false
	}
	host, _, ok := strings.Cut(c.Operands[len(c.Operands)-1].Text, ":")
	return ok && !strings.Contains(host, "/")
}

func (c *Command) tarUses() (read, written, altered []Word) {
	args := slices.Clone(c.Args)
	if len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") { // as in tar czf
		args[0].Text = "-" + args[0].Text
	}
	options, members := permuted(args, valued("tar"))
	folders := valuesOf(options, "-C --directory")
	switch {
	case has(options, "-x --extract --get") && folders == nil:
		return nil, []Word{{Text: "."}}, nil
	case has(options, "-x --extract --get"):
		return nil, folders, nil
	case !has(options, "-c -r -u --create --append --update"):
		return nil, nil, nil
	}
	for i, m := range members {
		if folders != nil && !path.IsAbs(m.Text) {
			members[i].Text = path.Join(folders[0].Text, m.Text)
		}
	}
	return members, valuesOf(options, "-f --file"), nil
}

func (c *Command) uploads() []Word {
	read := valuesOf(c.Options, "--upload-file --post-file --body-file")
	if c.Name != "curl" {
		return read
	}
	for _, w := range valuesOf(c.Options, "-d -F --data-binary --data-urlencode --form --json") {
		if at := strings.IndexAny(w.Text, "@<"); at >= 0 {
			name, _, _ := strings.Cut(w.Text[at+1:], ";")
			read = append(read, Word{Text: atHome(name), Open: w.Open})
		}
	}
	return append(read, valuesOf(c.Options, "-T")...)
}

// saves returns the files that a download goes to.
func (c *Command) saves() []Word {
	named, folders := valuesOf(c.Options, "-o --output"), valuesOf(c.Options, "--output-d*")
	if c.Name == "wget" {
		named, folders = valuesOf(c.Options, "-O --output-document"), valuesOf(c.Options, "-P --directory-prefix")
	}
	if named == nil && (c.Name == "wget" || c.Has("-O --remote-name")) {
		for _, address := range c.Operands {
			named = append(named, Word{Text: path.Join(append(texts(folders), path.Base(address.Text))...)})
		}
	}
	return named
}

// Touch returns a command that does nothing but use one file, as an agent's file tool does.
func Touch(use Use, name, dir string) *Command {
	return &Command{Source: name, Files: files([]string{dir}, use, Word{Text: atHome(name)})}
}
