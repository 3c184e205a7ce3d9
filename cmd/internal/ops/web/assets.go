package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed assets
var assets embed.FS

// assetsDigest identifies the embedded files, which cannot change while they are served.
var assetsDigest = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(assets, ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := assets.ReadFile(path) // a folder has none
		fmt.Fprintln(sum, path, len(content))
		sum.Write(content)
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func (s *Server) asset(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if info, err := fs.Stat(assets, name); err != nil || info.IsDir() {
		s.unknown(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", `"`+assetsDigest()+`"`)
	http.ServeFileFS(w, r, assets, name)
}

// writePage sends the one document that shows every page. It holds no data.
func writePage(w http.ResponseWriter, status int) {
	content, _ := assets.ReadFile("assets/index.html") // it is embedded
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(content)
}
