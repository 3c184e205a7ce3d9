package mask

import "strings"

// minLength is the least that is masked unless a person listed it: a value such
// as "1", or the line "}" of a key file, would shred a log.
const minLength = 6

// forms returns the ways in which a secret tends to be printed.
func forms(secret string) []string {
	parts := []string{secret, strings.TrimSpace(secret)}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= minLength {
			parts = append(parts, line)
		}
	}
	var all []string
	for _, part := range parts {
		all = append(all, part)
		if strings.ContainsAny(part, "'\"\\\n\r\t") {
			all = append(all,
				strings.ReplaceAll(part, `'`, `'\''`), // set -x in bash and zsh
				ashQuoted(part),
				escaped(part, `'`), // $'…', for a value with control characters
				escaped(part, `"`), // JSON
			)
		}
	}
	return all
}

// ashQuoted is as `set -x` in ash: each run of single quotes is put in double ones.
func ashQuoted(s string) string {
	s = strings.ReplaceAll(s, `'`, `'"'"'`)
	s = strings.ReplaceAll(s, `"''"`, "")
	return strings.TrimSuffix(s, `'`) // a quote is not reopened at the end
}

func escaped(s, quote string) string {
	return strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(s)
}
