package control

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func listen(t *testing.T, handle Handler[string, string]) *Server {
	t.Helper()
	s, err := Listen(handle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func shout(_ context.Context, text string) string { return strings.ToUpper(text) }

func TestTheSocketIsPrivateAndIsRemoved(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), strings.Repeat("x", 100))) // too long for a socket
	s := listen(t, shout)
	if reply, err := Ask[string](s.Path, "hello"); reply != "HELLO" || err != nil {
		t.Errorf("got %q, %v", reply, err)
	}
	if info, err := os.Stat(filepath.Dir(s.Path)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("its folder is %v, %v", info, err)
	}
	s.Close()
	if _, err := os.Stat(filepath.Dir(s.Path)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("its folder is left: %v", err)
	}
}

func TestABadRequestGetsNoReply(t *testing.T) {
	s := listen(t, shout)
	if _, err := Ask[string](s.Path, 7); err == nil {
		t.Error("a request of another type was answered")
	}
	most := strings.Repeat("x", 1<<20-len(`""`+"\n"))
	if _, err := Ask[string](s.Path, most); err != nil {
		t.Errorf("a request of 1 MiB gives %v", err)
	}
	if _, err := Ask[string](s.Path, most+"x"); err == nil || !strings.Contains(err.Error(), "over 1 MiB") {
		t.Errorf("a byte more gives %v", err)
	}
	if reply, _ := Ask[string](s.Path, "still"); reply != "STILL" {
		t.Errorf("afterwards it answers %q", reply)
	}
}

func TestAHeldReplyPulsesAndEndsWithItsCaller(t *testing.T) {
	abandoned := make(chan struct{})
	s := listen(t, func(ctx context.Context, text string) string {
		if text == "hold" {
			<-ctx.Done()
			close(abandoned)
		}
		return text
	})
	conn, err := net.Dial("unix", s.Path)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = conn.Write([]byte(`"hold"` + "\n"))
	if reply, _ := Ask[string](s.Path, "other"); reply != "other" {
		t.Errorf("meanwhile another caller got %q", reply)
	}
	heard := make([]byte, 1)
	if _, err := conn.Read(heard); err != nil || heard[0] != '\n' {
		t.Errorf("heard %q, %v", heard, err)
	}
	conn.Close()
	<-abandoned
}

func TestClosingFreesAWaitingCaller(t *testing.T) {
	asked := make(chan struct{})
	s := listen(t, func(ctx context.Context, _ string) string {
		close(asked)
		<-ctx.Done()
		return ""
	})
	go func() {
		<-asked
		s.Close()
	}()
	if reply, _ := Ask[string](s.Path, "hold"); reply != "" {
		t.Errorf("got %q", reply)
	}
}
