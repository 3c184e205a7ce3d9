package blocklist

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

func runsDownload(c *shell.Command) bool { return c.RunsDownload }

// actsOnSearch reports whether c gets its files from find, by -exec, a pipe or a substitution.
func actsOnSearch(c *shell.Command) bool {
	searches := func(c *shell.Command) bool { return shell.Among(c.Name, "find fd fdfind") }
	for via := c.Via; via != nil; via = via.Via {
		if searches(via) {
			return true
		}
	}
	return slices.ContainsFunc(c.Sources(), searches)
}

// takesSecret reports whether a secret is in what c sends. One that it logs in with is not.
func takesSecret(c *shell.Command) bool {
	sent := slices.Clone(c.Operands)
	for _, o := range c.Options {
		if !o.Is("-H -u -i --header --user --oauth2-bearer --password") {
			sent = append(sent, o.Value)
		}
	}
	return readsSecret(c) || slices.ContainsFunc(c.Feeds, givesSecret) || slices.ContainsFunc(sent, func(w shell.Word) bool {
		return holdsSecret(w) || slices.ContainsFunc(w.From, givesSecret)
	})
}

func readsSecret(c *shell.Command) bool {
	return slices.ContainsFunc(c.Files, func(f shell.File) bool { return f.Use == shell.Read && isSecret(normal(f.Path)) })
}

func givesSecret(c *shell.Command) bool {
	switch {
	case c.Name == "env", c.Name == "set":
		return len(c.Operands) == 0
	case c.Name == "printenv":
		return len(c.Operands) == 0 || secretName(c.Verb())
	case c.Name == "echo", c.Name == "printf", c.Redirect != nil:
		return readsSecret(c) || slices.ContainsFunc(c.Args, holdsSecret)
	}
	return readsSecret(c)
}

// holdsSecret reports whether a word expands a variable that is named like a secret.
func holdsSecret(w shell.Word) bool {
	if !w.Open {
		return false
	}
	return slices.ContainsFunc(strings.Split(w.Text, "$")[1:], func(rest string) bool {
		rest = strings.TrimPrefix(rest, "{")
		return secretName(rest[:len(rest)-len(strings.TrimLeftFunc(rest, inName))])
	})
}

func secretName(name string) bool {
	return shell.Among(name, "*SECRET* *TOKEN *PASSWORD *PASSWD *API_KEY *ACCESS_KEY *PRIVATE_KEY")
}

// namesSecret is for uploaders, whose last operand is where to unless it is the only file.
func namesSecret(c *shell.Command) bool {
	operands := c.Operands
	if c.Name != "gh" && len(operands) > 0 {
		operands = operands[:len(operands)-1]
	}
	return slices.ContainsFunc(c.Feeds, givesSecret) || slices.ContainsFunc(operands, func(w shell.Word) bool {
		return !strings.Contains(w.Text, ":") && isSecret(normal("/"+w.Text))
	})
}
