package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// TestMain lets the test binary be a server on stdio, or a keeper that commits.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "as-server":
		_ = standIn(".").Run(context.Background(), &mcp.StdioTransport{})
	case "as-keeper":
		must(0, proc.Adopt())
		l := ledger.Open(os.Args[1], 0)
		fmt.Print(must(Commit(context.Background(), l, *l.LastSettings(), proc.Run)))
	default:
		os.Exit(m.Run())
	}
}

// standIn is a CRYSTALIUM on the official SDK. Files in dir name its tool and give
// its answer, and it adds each call's arguments to another.
func standIn(dir string) *mcp.Server {
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }
	s := mcp.NewServer(&mcp.Implementation{Name: "crystalium", Version: "0"}, &mcp.ServerOptions{PageSize: 1})
	schema := json.RawMessage(`{"type": "object", "required": ["layer", "payload", "provenance"]}`)
	for _, name := range []string{"a-first-page", read("tool")} {
		mcp.AddTool(s, &mcp.Tool{Name: name, InputSchema: schema}, func(ctx context.Context, r *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			calls := must(os.OpenFile(filepath.Join(dir, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
			defer calls.Close()
			fmt.Fprintf(calls, "%s %s\n", name, r.Params.Arguments)
			answer := read("answer")
			for ; answer == "hang" && ctx.Err() == nil; answer = read("answer") {
				time.Sleep(5 * time.Millisecond)
			}
			if answer == "die" {
				fmt.Fprintln(os.Stderr, "out of memory")
				os.Exit(3)
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}, IsError: answer == "fail"}, nil, nil
		})
	}
	return s
}

const committed = `{"status": "committed", "id": "c-1"}`

type rig struct {
	*ledger.Ledger
	dir      string
	settings spec.Settings
}

func newRig(t *testing.T, transport, tool, answer string) *rig {
	t.Parallel()
	r := &rig{Ledger: newLedger(t), dir: t.TempDir()}
	r.write("tool", tool)
	r.write("answer", answer)
	r.write("calls", "")
	r.write("env", "GORACE=atexit_sleep_ms=0\nSERVER_TOKEN=made-up-7Qx91\n")
	r.settings = spec.Settings{File: filepath.Join(r.dir, "settings.yaml"), EnvFile: filepath.Join(r.dir, "env")}
	switch transport {
	case "stdio":
		r.point(spec.Crystalium{Command: spec.Command{Argv: []string{must(os.Executable()), "as-server"}}})
	case "http":
		s := standIn(r.dir)
		web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, nil))
		t.Cleanup(func() { r.write("answer", committed); web.Close() })
		r.write("env", "MEMORY_URL="+web.URL)
		r.point(spec.Crystalium{Address: spec.Address{URLEnv: "MEMORY_URL"}})
	}
	return r
}

func (r *rig) point(c spec.Crystalium) {
	c.Timeout = time.Minute
	r.settings.Memory.Crystalium = c
}

func (r *rig) write(name, text string) { must(0, replace(filepath.Join(r.dir, name), []byte(text))) }

func (r *rig) commit() string {
	return must(Commit(context.Background(), r.Ledger, r.settings, proc.Run))
}

func (r *rig) calls() []string {
	return strings.FieldsFunc(string(must(os.ReadFile(filepath.Join(r.dir, "calls")))), func(r rune) bool { return r == '\n' })
}

func (r *rig) catalog() string {
	text, _ := os.ReadFile(CatalogPath(r.Ledger, r.settings))
	return string(text)
}

func (r *rig) awaitCall() {
	for limit := time.Now().Add(time.Minute); len(r.calls()) == 0 && time.Now().Before(limit); {
		time.Sleep(5 * time.Millisecond)
	}
}
