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

// page serves the one document that shows every page.
func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	name, status := "assets/index.html", http.StatusOK
	if _, in := s.passOf(r); !in {
		name, status = "assets/logged-out.html", http.StatusUnauthorized
	}
	content, _ := assets.ReadFile(name) // it is embedded
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(content)
}
