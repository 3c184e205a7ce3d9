package channel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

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
			Env:    append(os.Environ(), env.fileEntries()...),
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
		if env.fileErr != nil {
			err = fmt.Errorf("%w (it ran without env_file: %w)", err, env.fileErr)
		}
		return err
	}
}
