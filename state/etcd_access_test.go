package state

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// selfSigned returns a certificate for loopback that serves as its own authority, and the files that hold it.
func selfSigned(t *testing.T) (pair tls.Certificate, certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "test"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	plant(t, certFile, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})))
	plant(t, keyFile, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
	pair, err = tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	return pair, certFile, keyFile
}

func TestTLSWithClientCertificates(t *testing.T) {
	ours, certFile, keyFile := selfSigned(t)
	server := ownEtcd(t, "--cert-file", certFile, "--key-file", keyFile, "--trusted-ca-file", certFile, "--client-cert-auth")
	open := func(c *tls.Config) *Store {
		return OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{server.URL}, TLS: c})
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(ours.Leaf)

	s := open(&tls.Config{RootCAs: trusted, Certificates: []tls.Certificate{ours}})
	must(t, Publish(hold(t, s, "job/a"), "jobs/a", increment))
	if m := s.EtcdMembers()[0]; m.Err != nil || m.Quota == 0 {
		t.Errorf("it is %+v", m)
	}
	wantError(t, Update(open(&tls.Config{RootCAs: trusted}), "jobs/a", increment), "out of reach")
	wantError(t, Update(open(&tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{ours}}), "jobs/a", increment), "unknown authority")
	wantCount(t, s, "jobs/a", 1)
}

func TestASlowLoginIsWaitedForAndShared(t *testing.T) {
	p := newProxy(t)
	p.loginTakes.Store(int64(shortTTL / 4)) // longer than a try
	s := OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{p.url}, Prefix: rand.Text(), User: "fleet", Password: "made-up", LeaseTTL: shortTTL})
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			if err := Update(s, fmt.Sprint("jobs/", i), increment); err != nil {
				t.Error(err)
			}
		})
	}
	if calls.Wait(); p.logins.Load() != 1 {
		t.Errorf("it logged in %d times", p.logins.Load())
	}
}

func TestUserLimitedToThePrefix(t *testing.T) {
	server := ownEtcd(t, "--bcrypt-cost", "4", "--auth-token-ttl", "1")
	open := func(prefix, user, password string) *Store {
		return OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{server.URL}, Prefix: prefix, User: user, Password: password})
	}
	s := open("walle", "fleet", "made-up")
	create(t, s, "jobs/a") // before etcd asks for a user
	for _, command := range []string{
		"user add root:made-up", "user grant-role root root", "user add fleet:made-up", "role add fleet",
		"role grant-permission fleet --prefix readwrite walle/", "user grant-role fleet fleet", "auth enable",
	} {
		ctl(t, server, strings.Fields(command)...)
	}
	l := hold(t, s, "job/a")
	must(t, Publish(l, "jobs/a", increment))
	wantList(t, s, "", "jobs/")
	if m := s.EtcdMembers()[0]; m.Err != nil || m.Version == "" {
		t.Errorf("it is %+v", m)
	}

	ctl(t, server, "--user", "root:made-up", "role", "add", "another") // which outdates every token
	must(t, Publish(l, "jobs/a", increment))
	logins := func() float64 { return server.Metric(`grpc_server_started_total{grpc_method="Authenticate"`) }
	before := logins()
	await(t, "the token to expire", func() bool {
		time.Sleep(2500 * time.Millisecond) // each use renews it
		wantCount(t, s, "jobs/a", 3)
		return logins() > before
	})

	for want, refused := range map[string]*Store{
		"permission denied": open("other", "fleet", "made-up"), "authentication failed": open("walle", "fleet", "mistyped"), "user name is empty": open("walle", "", ""),
	} {
		err := Update(refused, "jobs/a", increment)
		if wantError(t, err, want, "check the fleet's user"); err != nil && strings.Contains(err.Error(), "mistyped") {
			t.Errorf("the error holds the password: %v", err)
		}
	}
}
