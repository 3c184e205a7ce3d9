package channel

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/walle/walle/spec"
)

const pingTimeout = 10 * time.Second

// AddressProblem says why a heartbeat cannot be pinged and how to fix it, or
// returns "". It opens no connection.
func AddressProblem(a spec.Address, env Env) string {
	if _, err := heartbeatURL(a, env); err != nil {
		return err.Error()
	}
	return ""
}

// Ping sends a heartbeat: one GET, given up after 10 seconds.
func Ping(ctx context.Context, a spec.Address, env Env) error {
	u, err := heartbeatURL(a, env)
	if err != nil {
		return err
	}
	ctx, cancel := within(ctx, cmp.Or(env.Timeout, pingTimeout))
	defer cancel()
	_, err = request(ctx, http.MethodGet, u.String(), http.Header{}, nil)
	return env.conceal(spec.Channel{Address: a}, err)
}

func heartbeatURL(a spec.Address, env Env) (*url.URL, error) {
	u, err := env.url(a)
	if err == nil && (!isHTTP(u) || u.Hostname() == "") {
		return nil, errors.New("the heartbeat is not an http or https URL; copy the ping URL from your monitor")
	}
	return u, err
}
