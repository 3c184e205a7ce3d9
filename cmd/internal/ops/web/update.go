package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/update"
	"github.com/walle/walle/internal/host"
)

// installLog is in the state folder, and holds what the last install said.
const installLog = "update-install.log"

func updateRoutes() []route {
	return []route{
		{"GET /api/update", loggedIn, hostAPI(lastCheck)},
		{"POST /api/update/check", loggedIn, hostAPI(checkForUpdate)},
		{"POST /api/update/install", loggedIn, hostAPI(installUpdate)},
	}
}

func (c *call) updater() *update.Updater { return view.UpdaterOf(c.site, c.server.Version) }

func lastCheck(c *call) (view.Update, error) {
	return readable(c, func(*site.Site) (view.Update, error) { return view.UpdateOf(c.updater()) }), nil
}

func checkForUpdate(c *call) (view.Update, error) {
	if _, err := c.updater().Check(context.WithoutCancel(c.Context())); err != nil {
		return view.Update{}, err
	}
	return lastCheck(c)
}

type installing struct {
	Expect string `json:"expect"`
	Log    string `json:"log"`
}

func installUpdate(c *call) (installing, error) {
	if c.server.relayed(c.Request) {
		return installing{}, refuse(http.StatusForbidden, "an update is taken only from this machine, with no proxy between\n  hint: run `walle update` there")
	}
	var body struct {
		Expect string `json:"expect"`
	}
	if err := c.decode(&body); err != nil {
		return installing{}, err
	}
	started := installing{update.Bare(body.Expect), filepath.Join(c.site.Store.Dir(), installLog)}
	if err := c.mayInstall(started.Expect); err != nil {
		return installing{}, err
	}
	c.status = http.StatusAccepted
	return started, c.startInstall(started)
}

// mayInstall gives the refusals that need no network, which would otherwise reach only the log.
func (c *call) mayInstall(version string) error {
	u := c.updater()
	switch v, _ := view.UpdateOf(u); {
	case !update.Valid(version):
		return site.Usagef("expect must be a version, such as 1.2.3")
	case v.Installing:
		return update.ErrBusy
	case !v.Available || *v.Latest != version:
		return fmt.Errorf("the last check did not find %s to be the latest release, and newer than this\n  hint: check again", version)
	}
	if _, err := u.Key(); err != nil {
		return err
	}
	self, err := update.Self()
	if err != nil {
		return err
	}
	return self.Replaceable(c.Context())
}

// startInstall leaves the work to the CLI in a session of its own, since this
// server restarts when the binary changes.
func (c *call) startInstall(i installing) error {
	log, err := os.OpenFile(i.Log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cli := exec.Command(c.server.program.path, "update", "--yes", "--expect", i.Expect, "--recipes", c.site.Set.Dir, "--state", c.site.Store.Dir())
	cli.Stdout, cli.Stderr, cli.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cli.Start(); err != nil {
		return err
	}
	go func() { _ = cli.Wait() }() // the journal and the log say how it went
	return nil
}

// relayed reports any sign that a request did not come straight from this machine.
func (s *Server) relayed(r *http.Request) bool {
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	named := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if s.Public != nil || !host.Loopback(peer) || !host.Loopback(named) {
		return true
	}
	for name := range r.Header {
		for _, sign := range []string{"forward", "proxy", "client-ip", "real-ip", "connecting-ip", "x-original-", "x-envoy-", "tailscale-", "cdn-loop"} {
			if name == "Via" || strings.Contains(strings.ToLower(name), sign) {
				return true
			}
		}
	}
	return false
}
