package channel

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/walle/walle/spec"
)

// Post sends payload as JSON: one POST, with no retry.
func Post(ctx context.Context, a spec.Address, env Env, payload any) error {
	u, err := env.url(a)
	if err != nil {
		return err
	}
	if !isHTTP(u) || u.Hostname() == "" {
		return errors.New("the address is not an http or https URL")
	}
	ctx, cancel := within(ctx, cmp.Or(env.Timeout, pingTimeout))
	defer cancel()
	_, err = postJSON(ctx, u.String(), http.Header{}, payload)
	return env.conceal(spec.Channel{Address: a}, err)
}
