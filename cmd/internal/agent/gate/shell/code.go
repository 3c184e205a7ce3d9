package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A language takes in a text that c runs as code.
type language func(c *Command, text string)

// script is the shell's own language.
func (w *walker) script(c *Command, text string) {
	if w.expanded += len(text); w.spent() {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		w.doubt(c.Source, "runs text that cannot be parsed")
		return
	}
	w.during(func() { w.text = text; w.walk(file) })
}

// executable is the language of a file that is run by its name.
func (w *walker) executable(c *Command, text string) {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
		w.foreign(c, text)
	} else {
		w.script(c, text)
	}
}

// foreign is any other language.
func (w *walker) foreign(c *Command, text string) {
	w.expanded += len(text)
	c.Code = append(c.Code, text)
}

func (w *walker) shell(c *Command) {
	args := slices.Clone(c.Args)
	for i := 0; i < len(args) && strings.IndexAny(args[i].Text, "+-") == 0; i++ {
		args[i].Text = "-" + args[i].Text[1:] // +x reads like -x
	}
	switch options, operands, _ := leading(args, "-o -O --rcfile --init-file", ""); {
	case has(options, "-c --command") && len(operands) > 0:
		w.setArguments(after(operands, 2))
		w.script(c, operands[0].Text)
	case has(options, "-n --version --help"):
	case has(options, "-s"):
		w.runInput(c, c.Feeds, w.script)
	default:
		w.runFile(c, operands, w.script)
	}
}

func (w *walker) interpret(c *Command) {
	var inline, others string
	switch {
	case Among(c.Name, "python python[23]* pypy*"):
		inline, others = "-c", "-m -W -X"
	case Among(c.Name, "node nodejs bun tsx ts-node"):
		inline, others = "-e --eval", "-r --require --import --input-type"
	case Among(c.Name, "perl ruby"):
		inline, others = "-e -E", "-I -M -r"
	case c.Name == "php":
		inline, others = "-r", "-d"
	case c.Name == "deno" && c.Verb() == "eval":
		w.inline(c, c.Operands[1:])
		return
	case Among(c.Name, "awk gawk mawk") && !c.Has("-f"):
		w.foreign(c, c.Verb())
		return
	default:
		return
	}
	switch options, operands, _ := leading(c.Args, inline+" "+others, "-c -m"); {
	case has(options, inline):
		w.inline(c, valuesOf(options, inline))
	case inline == "-e --eval" && has(options, "-p --print"):
		w.inline(c, append(valuesOf(options, "--print"), operands...))
	case inline != "-c" || !has(options, "-m"):
		w.runFile(c, operands, w.foreign)
	}
}

func (w *walker) inline(c *Command, code []Word) {
	for _, word := range code {
		switch {
		case !word.Open || strings.IndexAny(word.Text, "$`") != 0:
			w.foreign(c, word.Text)
		case anyDownloads(word.From):
			c.RunsDownload = true
		default:
			w.doubt(c.Source, "runs code that is not in its text")
		}
	}
}

// runFile is for a program whose code is in its first operand, or else on stdin. A file
// that this script did not write is a program like any other, and is not looked into.
func (w *walker) runFile(c *Command, operands []Word, lang language) {
	switch {
	case len(operands) == 0 || Among(operands[0].Text, "- /dev/stdin /dev/fd/0 /proc/self/fd/0"):
		w.runInput(c, c.Feeds, lang)
	case strings.HasPrefix(operands[0].Text, "<("):
		w.runInput(c, operands[0].From, lang)
	default:
		for _, f := range files(w.dirs, Read, operands[0]) {
			w.runWritten(c, f.Path, lang)
		}
	}
}

func (w *walker) runWritten(c *Command, path string, lang language) {
	sources := w.written[path]
	w.expanded += len(sources)
	c.RunsDownload = c.RunsDownload || anyDownloads(sources)
	for _, source := range sources {
		if text, known := source.Prints(); known && text != "" {
			lang(c, text)
		}
	}
}

// runInput is for a program that runs what sources print.
func (w *walker) runInput(c *Command, sources []*Command, lang language) {
	w.expanded += len(sources)
	if c.RunsDownload = anyDownloads(sources); c.RunsDownload {
		return
	}
	w.during(func() {
		w.feeds = nil
		for _, source := range sources {
			if text, known := source.Prints(); known {
				lang(c, text)
			} else if source.Name != "cat" && source.Redirect == nil {
				w.doubt(c.Source, "runs as code what "+source.Name+" prints")
			}
			for _, f := range source.Files {
				if f.Use == Read {
					w.runWritten(c, f.Path, lang)
				}
			}
		}
	})
}

// Prints returns what c adds to the text that flows through it, if the script says.
func (c *Command) Prints() (text string, known bool) {
	switch {
	case c.Redirect != nil && c.Redirect.Use == 0:
		return c.Redirect.Target, true
	case c.Redirect != nil:
		return "", c.Redirect.Use == Write
	case c.Name == "echo":
		args := c.Args
		for len(args) > 0 && Among(args[0].Text, "-[neE] -[neE][neE]") {
			args = args[1:]
		}
		return strings.ReplaceAll(joined(args, " ").Text, `\n`, "\n"), true
	case c.Name == "printf" && len(c.Args) > 0:
		return printed(decode(c.Args[0].Text), texts(c.Args[1:]))
	}
	return "", c.Name == "tee" || c.Name == "cat" && len(c.Operands) == 0
}

// printed knows printf's %s.
func printed(format string, args []string) (text string, known bool) {
	pieces := strings.Split(format, "%s")
	if strings.Count(format, "%") != len(pieces)-1 || len(format)*len(args) > maxScript {
		return "", false
	}
	var b strings.Builder
	for again := true; again; again = len(args) > 0 && len(pieces) > 1 {
		b.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			if len(args) > 0 {
				b.WriteString(args[0])
				args = args[1:]
			}
			b.WriteString(piece)
		}
	}
	return b.String(), true
}

func anyDownloads(commands []*Command) bool {
	return slices.ContainsFunc(commands, func(c *Command) bool {
		return Among(c.Name, "curl wget fetch http https xh aria2c lwp-request nc ncat netcat socat")
	})
}
