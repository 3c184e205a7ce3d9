// Package mockfeed serves signed releases on loopback, in the form of GitHub's
// API. It is for tests alone.
package mockfeed

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"

	"aead.dev/minisign"
)

// A Feed is a server with a key of its own.
type Feed struct {
	URL, PublicKey string

	t        testing.TB
	base     string
	key      minisign.PrivateKey
	mu       sync.Mutex
	files    map[string][]byte
	releases []release
	asked    int
}

type release struct {
	Tag    string  `json:"tag_name"`
	Assets []asset `json:"assets"`
}

type asset struct {
	Name string `json:"name"`
	URL  string `json:"browser_download_url"`
}

// List is the name of the file that lists the releases.
const List = "releases"

// New returns a feed with no releases, which lasts as long as the test.
func New(t testing.TB) *Feed {
	public, private, err := minisign.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	f := &Feed{PublicKey: public.String(), t: t, key: private, files: map[string][]byte{List: []byte("[]")}}
	server := httptest.NewServer(http.HandlerFunc(f.serve))
	t.Cleanup(server.Close)
	f.base, f.URL = server.URL+"/", server.URL+"/"+List
	return f
}

func (f *Feed) serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	f.mu.Lock()
	if name == List {
		f.asked++
	}
	f.mu.Unlock()
	if body := f.File(name); body != nil {
		_, _ = w.Write(body)
	} else {
		http.NotFound(w, r)
	}
}

// Settings returns a recipe that points walle at the feed.
func (f *Feed) Settings() string {
	return fmt.Sprintf("kind: Settings\nupdate:\n  feed: %s\n  public_key: %s\n", f.URL, f.PublicKey)
}

// Asked returns how often the list was asked for.
func (f *Feed) Asked() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.asked
}

// File returns what is served under a name.
func (f *Feed) File(name string) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.files[name]
}

// Put serves body under a name, or nothing if it is nil.
func (f *Feed) Put(name string, body []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files[name] = body
}

// Names returns the names of a release's files for this platform.
func Names(version string) (archive, checksums, signature string) {
	stem := "walle_" + version + "_"
	return stem + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz", stem + "checksums.txt", stem + "checksums.txt.minisig"
}

// Publish adds a release of a program.
func (f *Feed) Publish(version string, program []byte) {
	f.PublishArchive(version, f.Archive(tar.Header{Name: "walle", Size: int64(len(program))}, program))
}

// Archive packs one file. If body is shorter than the header says, it is cut off there.
func (f *Feed) Archive(header tar.Header, body []byte) []byte {
	var archive bytes.Buffer
	packed, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	files := tar.NewWriter(packed)
	headerErr := files.WriteHeader(&header)
	_, err := files.Write(body)
	_ = files.Close()
	if err := errors.Join(headerErr, err, packed.Close()); err != nil {
		f.t.Fatal(err)
	}
	return archive.Bytes()
}

// PublishArchive adds a release, and signs it whatever the archive holds.
func (f *Feed) PublishArchive(version string, archive []byte) {
	archiveName, checksums, signature := Names(version)
	list := fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive), archiveName)
	r := release{Tag: "v" + version}
	for name, body := range map[string][]byte{archiveName: archive, checksums: list, signature: minisign.Sign(f.key, list)} {
		f.Put(name, body)
		r.Assets = append(r.Assets, asset{name, f.base + name})
	}
	f.releases = append(f.releases, r)
	text, _ := json.Marshal(f.releases)
	f.Put(List, text)
}
