package shell

import (
	"slices"
	"strings"
)

// spawned finds the commands that the program c starts.
func (w *walker) spawned(c *Command) {
	if strings.Contains(c.program, "/") {
		w.runFile(c, []Word{{Text: c.program}}, w.executable)
	}
	switch c.Name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh":
		w.shell(c)
	case "xargs":
		w.xargs(c)
	case "find":
		w.find(c)
	case "fd", "fdfind":
		if i := slices.IndexFunc(c.Args, func(a Word) bool { return Among(a.Text, "-x -X --exec --exec-batch") }); i >= 0 {
			w.runOn(c.Args[i+1:], "", unknown(""))
		}
	case "trap":
		w.script(c, c.Verb())
	case "alias":
		for _, definition := range c.Operands {
			_, text, _ := strings.Cut(definition.Text, "=")
			w.script(c, text)
		}
	case "git":
		w.git(c)
	case "tee":
		w.remember(c, c.Feeds)
	case "curl", "wget":
		w.remember(c, []*Command{c})
	}
	if wr, ok := wrapperFor(c.Name); ok {
		w.unwrap(c, wr, c.Args)
	} else if wr, args, ok := subWrapper(c); ok {
		w.unwrap(c, wr, args)
	} else {
		w.interpret(c)
	}
}

// unknown stands for a name that is found as the command runs.
func unknown(prefix string) Word { return Word{Text: prefix + "$(found)", Open: true, varies: true} }

// runOn runs words with input in place of each mark, or after them if there is no mark.
func (w *walker) runOn(words []Word, mark string, input ...Word) {
	if len(words) == 0 {
		return
	}
	filled := slices.Clone(words)
	if mark == "" {
		filled = append(filled, input...)
	}
	all := joined(input, " ")
	for i, word := range words {
		if n := strings.Count(word.Text, mark); mark != "" && n > 0 {
			if w.expanded += n * len(all.Text); w.spent() {
				return
			}
			filled[i].Text, filled[i].Open, filled[i].varies = strings.ReplaceAll(word.Text, mark, all.Text), word.Open || all.Open, true
			filled[i].From = slices.Concat(word.From, all.From)
		}
	}
	w.run(&Command{Source: sourceOf(words)}, filled)
}

func (w *walker) xargs(c *Command) {
	const options = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs --max-chars"
	given, words, _ := leading(c.Args, options, "")
	mark := joined(valuesOf(given, "-I -J --replace"), "").Text
	if mark == "" && has(given, "-i --replace") {
		mark = "{}"
	}
	var input []Word
	for _, feed := range c.Feeds {
		text, known := feed.Prints()
		if w.expanded += len(text) + 1; !known || strings.ContainsAny(text, "$`") {
			input = []Word{unknown("")}
			break
		}
		for field := range strings.FieldsSeq(text) {
			input = append(input, Word{Text: field, varies: true})
		}
	}
	if input == nil {
		input = []Word{unknown("")}
	}
	w.runOn(words, mark, input...)
}

func (w *walker) find(c *Command) {
	args := c.Args
	for len(args) > 0 && Among(args[0].Text, "-[HLPEXdsx]") {
		args = args[1:]
	}
	var starts []string
	for ; len(args) > 0 && strings.IndexAny(args[0].Text, "-(!") != 0; args = args[1:] {
		starts = append(starts, args[0].Text)
	}
	if starts == nil {
		starts = []string{"."}
	}
	for ; len(args) > 0; args = args[1:] {
		if !Among(args[0].Text, "-exec -execdir -ok -okdir") {
			continue
		}
		end := 1
		for end < len(args) && args[end].Text != ";" && (args[end].Text != "+" || args[end-1].Text != "{}") {
			end++
		}
		for _, start := range starts {
			w.runOn(args[1:end], "{}", unknown(start+"/"))
		}
		args = args[end-1:]
	}
}

// git finds the commands in its options.
func (w *walker) git(c *Command) {
	global, rest, _ := leading(c.Args, valued("git"), "")
	for _, setting := range valuesOf(global, "-c --config-env") {
		switch key, value, _ := strings.Cut(setting.Text, "="); {
		case Among(strings.ToLower(key), "alias.* remote.*.push remote.*.mirror"):
			w.doubt(c.Source, "changes what git's own commands mean")
		case Among(strings.ToLower(key), "*.pager *.editor *.sshcommand *.fsmonitor *.external"):
			w.script(c, value)
		}
	}
	if c.Verb() == "rebase" {
		options, _ := permuted(rest, "-x --exec")
		for _, text := range valuesOf(options, "-x --exec") {
			w.script(c, text.Text)
		}
	}
}
