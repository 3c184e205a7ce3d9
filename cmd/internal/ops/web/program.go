package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
)

// socketVar hands the listening socket to the program that takes over.
const socketVar = "WALLE_WEB_SOCKET"

// A server that is given CheckFlag prints CheckAnswer and exits, if it could start.
const (
	CheckFlag   = "check"
	CheckAnswer = "ready to serve"
)

const (
	lookEvery    = 500 * time.Millisecond
	trialTimeout = 10 * time.Second
)

// An identity tells a page whether it is still the one that this server would send.
type identity struct {
	Version    string            `json:"version"`
	Components map[string]string `json:"components"`
	BuildID    string            `json:"buildId"`
}

// identity stats the file that is running, not the one that may have taken its
// place: a page that reloaded before the restart would get the old assets again.
func (s *Server) identity() identity {
	id := identity{Version: s.Version, Components: map[string]string{"walle": s.Version, "go": runtime.Version(), "pages": assetsDigest()}}
	stats := ""
	if info, err := s.program.file.Stat(); err == nil {
		stats = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	id.BuildID = job.Digest(fmt.Sprint(id.Components, stats))
	return id
}

// A program is the binary that this process runs.
type program struct {
	path    string // as it was started, so that a link which is pointed elsewhere counts as replaced
	file    *os.File
	settled fs.FileInfo // the last file at path that there is no more to do about
}

func openProgram() (*program, error) {
	running, err := proc.Executable()
	if err != nil {
		return nil, err
	}
	p := &program{}
	if p.file, err = os.Open(running); err != nil {
		return nil, err
	}
	if p.settled, err = p.file.Stat(); err != nil {
		return nil, errors.Join(err, p.file.Close())
	}
	p.path, err = proc.CalledAs()
	return p, err
}

func unchanged(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}

// awaitReplacement returns true when another file is at the program's path, has
// stopped changing, and works. It returns false when ctx ends.
func (p *program) awaitReplacement(ctx context.Context, note func(string, ...any)) bool {
	var last fs.FileInfo
	for ticker := time.NewTicker(lookEvery); ; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		now, err := os.Stat(p.path)
		if err != nil || unchanged(p.settled, now) {
			continue
		}
		if !unchanged(last, now) {
			last = now
			continue
		}
		err = p.try(ctx)
		if after, statErr := os.Stat(p.path); statErr != nil || !unchanged(now, after) || errors.Is(err, syscall.ETXTBSY) || ctx.Err() != nil {
			continue // it is still being written
		}
		if p.settled = now; err == nil {
			return true
		}
		note("%s was replaced by something that does not work, so the old version goes on: %v", p.path, err)
	}
}

// try asks the new file whether it could take over, with the arguments that it would get.
func (p *program) try(ctx context.Context) error {
	argv := slices.Concat([]string{p.path}, os.Args[1:], []string{"--" + CheckFlag})
	said, err := proc.Output(ctx, proc.Command{Argv: argv, Timeout: trialTimeout}, 1<<20)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(said) != CheckAnswer:
		return errors.New("it is not a walle that serves the Control Center")
	}
	return nil
}

// become replaces this process's program, and returns only if it cannot.
func (p *program) become(socket *os.File) error {
	fd, err := unix.Dup(int(socket.Fd())) // a copy that stays open across the exec
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return syscall.Exec(p.path, os.Args, append(os.Environ(), socketVar+"="+strconv.Itoa(fd)))
}
