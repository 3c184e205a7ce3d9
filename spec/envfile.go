package spec

import (
	"fmt"

	"github.com/walle/walle/spec/internal/envfile"
	"github.com/walle/walle/spec/internal/textfile"
)

// ReadEnvFile reads lines of NAME=value, each with an optional `export` and a
// trailing comment. A value in single quotes is kept as typed. In any other,
// ${NAME} inserts a variable from an earlier line or the environment, and a
// bare "$" is itself, as in a password; one that could be meant either way,
// as in $HOME, is an error. Double quotes also take \n, \r, \" and \\.
//
// Errors never quote a value. That of a missing file wraps fs.ErrNotExist.
func ReadEnvFile(path string) (map[string]string, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	vars, line, err := envfile.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return vars, nil
}
