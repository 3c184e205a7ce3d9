// Package etcdtest starts a real etcd, for tests alone.
package etcdtest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
)

// Need skips a test where there is no etcd, or fails it if CI is set.
func Need(t testing.TB) {
	t.Helper()
	testenv.Need(t, "etcd")
}

// A Server is one member of a cluster.
type Server struct {
	URL     string
	Metrics string // a URL that needs no TLS

	dir   string
	args  []string
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start returns a cluster of one on loopback, once it has a leader. With --cert-file among the flags, it speaks TLS.
func Start(flags ...string) (s *Server, err error) {
	scheme := "http://"
	if slices.Contains(flags, "--cert-file") {
		scheme = "https://"
	}
	for range 3 { // another test may take a port between its being found and used
		peer := "http://" + FreeAddress()
		own := []string{"--initial-cluster", "default=" + peer, "--heartbeat-interval", "20", "--election-timeout", "100"}
		if s, err = start(scheme+FreeAddress(), peer, append(own, flags...)); err == nil {
			break
		}
	}
	return s, err
}

// StartCluster returns members that serve at an address of a network namespace which the test has made.
func StartCluster(t testing.TB, address string, size int) []*Server {
	t.Helper()
	peer := func(i int) string { return fmt.Sprint("http://127.0.0.1:", 2480+i) }
	var peers []string
	for i := range size {
		peers = append(peers, fmt.Sprintf("m%d=%s", i, peer(i)))
	}
	members, errs := make([]*Server, size), make([]error, size)
	var starting sync.WaitGroup
	for i := range size {
		starting.Go(func() {
			flags := []string{"--name", fmt.Sprint("m", i), "--initial-cluster", strings.Join(peers, ",")}
			if members[i], errs[i] = start(fmt.Sprintf("http://%s:%d", address, 2380+i), peer(i), flags); errs[i] == nil {
				t.Cleanup(members[i].Close)
			}
		})
	}
	starting.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return members
}

func start(url, peer string, flags []string) (*Server, error) {
	dir, err := os.MkdirTemp("/dev/shm", "etcd-") // its fsyncs are not what is tested
	if err != nil {
		if dir, err = os.MkdirTemp("", "etcd-"); err != nil {
			return nil, err
		}
	}
	s := &Server{URL: url, Metrics: "http://" + FreeAddress(), dir: dir}
	s.args = append([]string{
		"--data-dir", filepath.Join(dir, "data"), "--listen-client-urls", url, "--advertise-client-urls", url, "--listen-metrics-urls", s.Metrics,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer,
	}, flags...)
	if err := s.Restart(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress() string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer l.Close()
	return l.Addr().String()
}

// Restart starts a server that was killed, on its old data.
func (s *Server) Restart() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, ended := exec.Command("etcd", s.args...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = []string{"HOME=" + s.dir}, log, log, withParent()
	if err := cmd.Start(); err != nil {
		return err
	}
	s.cmd, s.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // it ends only by being killed, or with a log that says why
		close(ended)
	}()
	for began, running := time.Now(), true; running && time.Since(began) < 30*time.Second; {
		select {
		case <-ended:
			running = false
		case <-time.After(20 * time.Millisecond):
			if s.Metric("etcd_server_has_leader") == 1 && s.Metric("etcd_server_proposals_applied_total") > 0 {
				return nil
			}
		}
	}
	said, _ := os.ReadFile(log.Name())
	return errors.New("etcd did not start:\n" + string(said))
}

// Metric adds up the series whose names start with a prefix.
func (s *Server) Metric(prefix string) (sum float64) {
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get(s.Metrics + "/metrics")
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	for line := range strings.Lines(string(text)) {
		var value float64
		if _, err := fmt.Sscan(line[strings.LastIndex(line, " ")+1:], &value); err == nil && strings.HasPrefix(line, prefix) {
			sum += value
		}
	}
	return sum
}

// Requests counts the calls that the server has been given.
func (s *Server) Requests() int { return int(s.Metric("grpc_server_started_total")) }

// Ctl runs etcdctl against the server.
func (s *Server) Ctl(args ...string) (string, error) {
	cmd := exec.Command("etcdctl", append([]string{"--endpoints", s.URL}, args...)...)
	cmd.Env = []string{"HOME=" + s.dir, "ETCDCTL_API=3"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("etcdctl %s: %w: %s", args[0], err, out)
	}
	return string(out), err
}

// Kill ends the server at once, and keeps its data.
func (s *Server) Kill() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill()
		<-s.ended
	}
}

// Close ends the server, and deletes its data.
func (s *Server) Close() {
	s.Kill()
	_ = os.RemoveAll(s.dir)
}
