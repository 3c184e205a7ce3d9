package rpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// The gRPC status codes that are told apart.
const (
	cancelled       = 1
	unknown         = 2
	deadline        = 4
	NotFound        = 5  // a lease that has expired
	OutOfRange      = 11 // a revision that has been compacted
	unavailable     = 14
	unauthenticated = 16
)

// A refusal is etcd's own answer to a call that failed.
type refusal struct {
	code    int
	message string
}

func (r *refusal) Error() string { return r.message }

// Refused reports whether etcd answered with one of the codes.
func Refused(err error, codes ...int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(codes, r.code)
}

func says(err error, words string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.Contains(r.message, words)
}

const (
	frameHeader = 5 // a flag, and the length
	maxResponse = 512 << 20
)

// once makes one call to one member.
func once[Request, Response any](ctx context.Context, c *Client, endpoint, token string, m Method[Request, Response], in Request) (out Response, err error) {
	message := appendMessage(nil, reflect.ValueOf(in))
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(endpoint, "/")+"/etcdserverpb."+string(m), bytes.NewReader(frame))
	if err != nil {
		return out, err
	}
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	if string(m) != string(StatusMethod) {
		request.Header.Set("Hasleader", "true") // a member that is cut off then says so at once
	}
	if token != "" {
		request.Header.Set("Token", token)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if err = cmp.Or(err, refusalIn(response)); err != nil {
		return out, err
	}
	if len(body) < frameHeader || len(body)-frameHeader != int(binary.BigEndian.Uint32(body[1:])) {
		return out, errors.New("its answer was cut short")
	}
	err = parseMessage(body[frameHeader:], reflect.ValueOf(&out).Elem())
	return out, err
}

// refusalIn reads the status, which comes with the headers if there is no message.
func refusalIn(r *http.Response) error {
	field := func(name string) string { return cmp.Or(r.Trailer.Get(name), r.Header.Get(name)) }
	switch code, err := strconv.Atoi(field("Grpc-Status")); {
	case err != nil:
		return fmt.Errorf("it answered %s, and not as etcd does", r.Status)
	case code != 0:
		message, _ := url.PathUnescape(field("Grpc-Message"))
		return &refusal{code, message}
	}
	return nil
}
