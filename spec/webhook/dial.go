package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"time"

	"code.dny.dev/ssrf"
)

// ErrPrivateAddress is wrapped by the error for a host that only AllowPrivate would let through.
var ErrPrivateAddress = errors.New("not a public address")

// dialTimeout leaves time for a host's next address when one does not answer.
const dialTimeout = 5 * time.Second

// connect resolves the name once and dials the very addresses that it checked,
// so a name that is rebound in between gains nothing.
func (c Client) connect(ctx context.Context, _, hostPort string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("there is no port %s", portText)
	}
	ips, err := c.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	for _, ip := range ips {
		if err := c.guard(ip); err != nil {
			return nil, err
		}
	}
	var first error
	for _, ip := range ips {
		conn, err := c.dial(ctx, netip.AddrPortFrom(ip.Unmap(), uint16(port)))
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New("the name has no address"))
}

func (c Client) guard(ip netip.Addr) error {
	if ip = ip.Unmap(); !c.AllowPrivate && ssrf.New().SafeAddr(ip) != nil {
		return fmt.Errorf("%s is %w", ip, ErrPrivateAddress)
	}
	return nil
}

func (c Client) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	if c.lookUp != nil {
		return c.lookUp(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

func (c Client) dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	if c.dialTCP != nil {
		return c.dialTCP(ctx, address)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	return dialer.DialContext(ctx, "tcp", address.String())
}
