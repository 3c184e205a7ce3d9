package state

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/internal/etcdtest"
)

func ownEtcd(t *testing.T, flags ...string) *etcdtest.Server {
	t.Helper()
	t.Parallel()
	etcdtest.Need(t)
	server, err := etcdtest.Start(flags...)
	must(t, err)
	t.Cleanup(server.Close)
	return server
}

func storeAt(t *testing.T, server *etcdtest.Server) *Store {
	return OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{server.URL}, Prefix: "walle"})
}

// partlyShared returns a store that keeps to itself whatever has "own" in its name.
func partlyShared(t *testing.T, prefix string) *Store {
	return OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{commonEtcd(t).URL}, Prefix: prefix, Shares: func(name string) bool { return !strings.Contains(name, "own") }})
}

func ctl(t *testing.T, server *etcdtest.Server, args ...string) string {
	t.Helper()
	out, err := server.Ctl(args...)
	must(t, err)
	return out
}

func revisionOf(t *testing.T, server *etcdtest.Server) string {
	_, rest, _ := strings.Cut(ctl(t, server, "endpoint", "status", "-w", "fields"), `"Revision" :`)
	return strings.Fields(rest)[0]
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, want := range words {
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// noise returns text that compresses to no less than five eighths of its size.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestEtcdctlAgrees(t *testing.T) {
	server := ownEtcd(t)
	s := storeAt(t, server)
	must(t, Draft(s, "jobs/é", counter{300, "naïve"}))
	if got := ctl(t, server, "get", "--print-value-only", "walle/records/jobs/é"); got != `{"version":1,"n":300,"note":"naïve"}`+"\n\n" {
		t.Errorf("etcdctl reads %q", got)
	}
	ctl(t, server, "put", "walle/records/jobs/b", `{"version":1,"n":7}`)
	wantCount(t, s, "jobs/b", 7)
	entries, err := s.List("jobs")
	must(t, err)
	m, status := s.EtcdMembers()[0], ctl(t, server, "endpoint", "status", "-w", "fields")
	for _, want := range []string{fmt.Sprintf("\"Version\" : %q\n", m.Version), fmt.Sprintf("\"Revision\" : %d\n", entries[0].Revision-1)} {
		if !strings.Contains(status, want) {
			t.Errorf("etcdctl does not say %s in\n%s", want, status)
		}
	}
}

func TestOutOfReachIsNotMissing(t *testing.T) {
	server := ownEtcd(t)
	s := storeAt(t, server)
	create(t, s, "jobs/a")
	server.Kill()
	_, getErr := Get[counter](s, "jobs/a")
	_, listErr := s.List("jobs")
	_, holdErr := s.Hold("job/a")
	_, heldErr := s.Held("job/a")
	reader, preloadErr := s.Preloaded("jobs")
	_, preloadedErr := Get[counter](reader, "jobs/a")
	for _, err := range []error{getErr, listErr, holdErr, heldErr, preloadErr, preloadedErr, s.Sync("jobs/a"), Update(s, "jobs/a", increment)} {
		wantError(t, err, "etcd is out of reach", server.URL)
	}
	must(t, server.Restart())
	await(t, "the way back", func() bool { _, err := Get[counter](s, "jobs/a"); return err == nil })

	_, err := OpenEtcd(t.TempDir(), Etcd{}).List("jobs")
	wantError(t, err, "no endpoint")
}

func TestOnlyWhatIsSharedIsInEtcd(t *testing.T) {
	prefix := rand.Text()
	a, b := partlyShared(t, prefix), partlyShared(t, prefix)
	create(t, a, "runs/a/run", "runs/a/own")
	hold(t, a, "own")
	wantFiles(t, a.Dir(), "leases/own.lock", "locks/runs/a.lock", "runs/a/own.json")
	wantHeld(t, b, "own", false)
	must(t, errors.Join(a.Sync("runs/a/run", "runs/a/own"), a.Sync("runs/a/own", "runs/a/run")))
	if missing, err := b.Missing("runs/a/own", "runs/a/run"); !slices.Equal(missing, []string{"runs/a/own"}) || err != nil {
		t.Errorf("missing are %q, %v", missing, err)
	}
	wantError(t, Publish(hold(t, b, "own"), "jobs/a", increment), "only one of them is in etcd")
	wantError(t, Publish(hold(t, b, "job/a"), "own", increment), "only one of them is in etcd")
}

func TestLongListsArePaged(t *testing.T) {
	const records = 10_001
	server := ownEtcd(t)
	s, keys := storeAt(t, server), []string{"top"}
	for i := range records {
		keys = append(keys, fmt.Sprintf("jobs/%05d", i))
	}
	must(t, s.cluster.Fill(keys, func(string) ([]byte, error) { return []byte(`{"version":1,"n":1}`), nil }))
	reader, err := s.Preloaded("jobs")
	must(t, err)
	for _, from := range []*Store{s, reader} {
		entries, err := from.List("jobs")
		if err != nil || !slices.EqualFunc(entries, keys[1:], func(e Entry, key string) bool { return "jobs/"+e.Name == key }) {
			t.Errorf("listed %d, %v", len(entries), err)
		}
	}
	before := server.Requests()
	wantCount(t, reader, keys[records], 1)
	if wantList(t, s, "", "jobs/ top"); server.Requests()-before != 2 {
		t.Errorf("it took %d requests to list a folder that holds a long one", server.Requests()-before)
	}
}

func TestPushAndPullAreWhole(t *testing.T) {
	t.Parallel()
	prefix := rand.Text()
	from, to := partlyShared(t, prefix), partlyShared(t, prefix)
	want := map[string]string{"empty": "", "jobs": "junk", "jobs/newer": `{"version":9}`, "jobs/gzip": "\x1f\x8b\b\x00\x00\x00\x00\x00\x00\xff\x03\x00" + strings.Repeat("\x00", 8)}
	for i := range 150 { // more than one transaction takes, by count
		want[fmt.Sprint("jobs/", i)], want[fmt.Sprint("runs/a/", i, "/run")] = fmt.Sprint(i), fmt.Sprint(-i)
	}
	for i := range 10 { // and by size
		want[fmt.Sprint("large/", i)] = noise(200_000 + i*10_000)
	}
	for key, content := range want {
		plant(t, from.files.Path(key), content)
	}
	create(t, from, "own", "jobs/stale", "stale/a", "stray", "kept")
	create(t, Open(to.Dir()), "own", "own", "jobs/old", "jobs/1")
	before, err := to.Revision("jobs")
	must(t, err)

	if n, err := from.Push("kept"); n != len(want) || err != nil {
		t.Fatalf("pushed %d, %v", n, err)
	}
	if after, _ := to.Revision("jobs"); after == before {
		t.Error("the push moved no revision")
	}
	if n, err := to.Pull(); n != len(want)+1 || err != nil {
		t.Fatalf("pulled %d, %v", n, err)
	}
	pulled := Open(to.Dir())
	for key, content := range want {
		wantBytes(t, pulled, key, content)
	}
	for _, key := range []string{"jobs/stale", "stale/a", "stray", "jobs/old"} {
		wantGone(t, pulled, key)
	}
	wantCount(t, pulled, "own", 2)
	wantCount(t, pulled, "kept", 1)

	_, pushErr := pulled.Push()
	_, pullErr := pulled.Pull()
	if !errors.Is(pushErr, errNoEtcd) || !errors.Is(pullErr, errNoEtcd) {
		t.Errorf("without etcd: %v, %v", pushErr, pullErr)
	}
}

func TestRecordThatIsTooLargeIsRefused(t *testing.T) {
	t.Parallel()
	s := partlyShared(t, rand.Text())
	create(t, s, "jobs/a")
	for _, size := range []int{2_800_000, 4_000_000} { // etcd and its gRPC server each have a limit
		wantError(t, Draft(s, "jobs/a", counter{2, noise(size)}), "jobs/a", "--max-request-bytes")
	}
	wantCount(t, s, "jobs/a", 1)
}

func TestCompaction(t *testing.T) {
	server := ownEtcd(t)
	s := storeAt(t, server)
	create(t, s, "jobs/a", "jobs/a")
	m := s.EtcdMembers()[0]
	if m.Err != nil || m.Compacted || m.Bytes == 0 || m.Quota != 2<<30 || len(m.Alarms) > 0 {
		t.Errorf("at first it is %+v", m)
	}
	must(t, Update(s, "jobs/a", func(c *counter, _ bool) error {
		if c.N++; c.N == 3 {
			create(t, s, "jobs/a", "jobs/b")
			ctl(t, server, "compact", revisionOf(t, server))
		}
		return nil
	}))
	if wantCount(t, s, "jobs/a", 4); !s.EtcdMembers()[0].Compacted {
		t.Error("it has not been compacted")
	}
}

func TestFullQuota(t *testing.T) {
	server := ownEtcd(t, "--quota-backend-bytes", "1000000", "--backend-batch-limit", "1")
	s := storeAt(t, server)
	l := hold(t, s, "job/a")
	create(t, s, "jobs/a")
	var err error
	await(t, "a full quota", func() bool { err = Draft(s, "filler", counter{Note: noise(200_000)}); return err != nil })
	wantError(t, err, "space exceeded", "alarm disarm")
	await(t, "the alarm", func() bool { return slices.Equal(s.EtcdMembers()[0].Alarms, []string{"NOSPACE"}) })
	wantError(t, Publish(l, "jobs/a", increment), "space exceeded")
	wantCount(t, s, "jobs/a", 1)
	m := s.EtcdMembers()[0]
	if m.Quota != 1_000_000 || isLost(l) {
		t.Errorf("the quota is %d, and the lease lost: %v", m.Quota, isLost(l))
	}

	ctl(t, server, "compact", "--physical", revisionOf(t, server))
	ctl(t, server, "defrag")
	ctl(t, server, "alarm", "disarm")
	must(t, Publish(l, "jobs/a", increment))
	wantCount(t, s, "jobs/a", 2)
}
