package channel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// variables spare a script from parsing JSON. They are cut to what a variable can hold.
func (m Message) variables() []string {
	entries := []string{"WALLE_TITLE=" + words.Line(m.Title, 200), "WALLE_TEXT=" + words.Cut(m.Text, 30_000)}
	for i, entry := range entries {
		entries[i] = strings.ReplaceAll(entry, "\x00", "")
	}
	return entries
}

func openCommand(c spec.Channel, env Env, dir string) sender {
	return func(ctx context.Context, m Message) error {
		input, err := json.Marshal(m)
		if err != nil {
			return err
		}
		masker := env.masker(c)
		capture := output.NewCapture(masker, nil, nil)
		result, err := proc.Run(ctx, proc.Command{
			Argv:   c.Command.Args("/bin/sh"),
			Dir:    dir,
			Env:    append(env.file.Env(), m.variables()...),
			Stdin:  string(input) + "\n",
			Stdout: capture.Stdout(),
			Stderr: capture.Stderr(),
		})
		said := capture.Close()
		if err != nil {
			return errors.New(masker.String(err.Error()))
		}
		if result.OK() {
			return nil
		}
		err = errors.New(result.String())
		if result.Cancelled {
			err = context.Cause(ctx)
		}
		if said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
		if env.file.Err != nil {
			err = fmt.Errorf("%w (it ran without env_file: %w)", err, env.file.Err)
		}
		return err
	}
}
