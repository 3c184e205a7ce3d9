package provider

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/engine/disk"
)

// A journal follows the file in which a CLI records a session. Codex and Gemini
// CLI print their usage only at the end, but write it there after each response.
type journal struct {
	root    string                      // the folder of all sessions
	pattern func(session string) string // a glob below root
	parse   func(line []byte) (stream.Event, bool)

	path    string
	offset  int64
	lines   stream.Lines
	earlier map[string]bool // responses from before this launch, which a CLI may write again
}

// skip passes over what a session held before this launch.
func (j *journal) skip(session string) {
	earlier := map[string]bool{}
	j.read(session, func(e stream.Event) { earlier[e.Response] = true })
	j.earlier = earlier
}

// read hands on what is new, and reports whether the session has a file yet.
func (j *journal) read(session string, each func(stream.Event)) bool {
	f, err := os.Open(j.find(session))
	if err != nil {
		return false
	}
	defer f.Close()
	j.lines.Each = func(line []byte) {
		if e, ok := j.parse(line); ok && !j.earlier[e.Response] {
			each(e)
		}
	}
	n, _ := io.Copy(&j.lines, io.NewSectionReader(f, j.offset, 1<<62))
	j.offset += n
	return true
}

func (j *journal) find(session string) string {
	if session == "" {
		return ""
	}
	if j.path == "" {
		if paths, _ := filepath.Glob(filepath.Join(disk.QuoteGlob(j.root), j.pattern(disk.QuoteGlob(session)))); len(paths) > 0 {
			j.path = paths[0]
		}
	}
	return j.path
}

const pollEvery = 200 * time.Millisecond

// poll calls look now and then, until stop returns.
func poll(look func()) (stop func()) {
	var wg sync.WaitGroup
	done := make(chan struct{})
	wg.Go(func() {
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				look()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}
