package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

const (
	maxBodyBytes = 1 << 20
	defaultLimit = 50
	maxLimit     = 500
)

// A call is one request to the API, with the site as it is now.
type call struct {
	*http.Request
	server *Server
	site   *site.Site
	reply  http.ResponseWriter
	status int // of success
}

// api makes a handler of a function whose result is sent as JSON.
func api[V any](handle func(*call) (V, error)) handler { return onSite(asJSON(handle)) }

// hostAPI is api for what a fleet does not share, which must not wait on etcd.
func hostAPI[V any](handle func(*call) (V, error)) handler {
	return on((*site.Source).OpenHost, asJSON(handle))
}

func asJSON[V any](handle func(*call) (V, error)) func(*call) error {
	return func(c *call) error {
		v, err := handle(c)
		if err == nil {
			writeJSON(c.reply, c.status, v)
		}
		return err
	}
}

// shows makes a handler of a view that cannot fail.
func shows[V any](of func(*site.Site) V) handler {
	return api(func(c *call) (V, error) { return of(c.site), nil })
}

func showsReadable[V any](of func(*site.Site) (V, error)) handler {
	return api(func(c *call) (V, error) { return readable(c, of), nil })
}

// readable serves a view that has what could be read, beside an error for the rest.
func readable[V any](c *call, of func(*site.Site) (V, error)) V {
	v, err := of(c.site)
	if err != nil {
		c.reply.Header().Set("X-Walle-Warning", words.Line(err.Error(), 500))
	}
	return v
}

// onSite makes a handler of a function that writes its own reply, unless it fails.
func onSite(handle func(*call) error) handler {
	return on(func(src *site.Source) (*site.Site, error) {
		opened, _, err := src.Open()
		if err != nil {
			return nil, err
		}
		return opened, opened.Reach()
	}, handle)
}

func on(open func(*site.Source) (*site.Site, error), handle func(*call) error) handler {
	return func(s *Server, w http.ResponseWriter, r *http.Request) {
		opened, err := open(s.Source)
		if err != nil {
			writeError(w, refusal{http.StatusServiceUnavailable, err})
			return
		}
		if err := handle(&call{r, s, opened, w, http.StatusOK}); err != nil {
			masker := secrets.Of(opened.Set.Settings)
			writeError(w, refuse(statusOf(err), masker.String(err.Error())))
		}
	}
}

// decode reads a body into v. No body at all is an empty object.
func (c *call) decode(v any) error {
	in := json.NewDecoder(http.MaxBytesReader(c.reply, c.Body, maxBodyBytes))
	in.DisallowUnknownFields()
	err := in.Decode(v)
	if err == nil {
		if _, err = in.Token(); err == nil {
			err = errors.New("something follows the object")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return badBody(err)
}

func badBody(err error) error {
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over 1 MiB")
	}
	return site.Usagef("the body cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
}

// number returns a query parameter, or otherwise if it is not given.
func (c *call) number(name string, otherwise int64) (int64, error) {
	text := c.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, site.Usagef("%s must be a whole number", name)
	}
	return n, nil
}

func (c *call) limit() (int, error) {
	n, err := c.number("limit", defaultLimit)
	if err != nil || n < 1 || n > maxLimit {
		return 0, site.Usagef("limit must be from 1 to %d", maxLimit)
	}
	return int(n), nil
}
