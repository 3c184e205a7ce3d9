package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/internal/mockapi"
)

func init() {
	scriptCommands["standins"] = cmdStandIns
	scriptCommands["mockapi"] = cmdMockAPI
}

// standins puts testdata/standins first on PATH, in place of the agents' CLIs, and
// names their recordings in $RECORDINGS. $WORK/seen is their folder in HOME, so
// that a confined launch can write there.
func cmdStandIns(ts *testscript.TestScript, _ bool, _ []string) {
	testdata, err := filepath.Abs("../../testdata")
	ts.Check(err)
	ts.Setenv("PATH", filepath.Join(testdata, "standins")+string(filepath.ListSeparator)+ts.Getenv("PATH"))
	ts.Setenv("RECORDINGS", filepath.Join(testdata, "agents"))
	ts.Check(os.MkdirAll(ts.MkAbs("seen"), 0o700))
	for _, home := range []string{".claude", ".codex"} {
		ts.Check(os.Symlink(ts.MkAbs("seen"), filepath.Join(ts.Getenv("HOME"), home)))
	}
}

// mockAPIs holds each script's server.
var mockAPIs sync.Map

// mockapi start FILE serves the models' APIs on loopback, at the URL that replaces
// http://mock in the file. mockapi first MODEL BEHAVIOUR… says how a model's next
// requests end, before it answers again. mockapi requests prints a line for each
// request so far: MODEL KEY BODY.
func cmdMockAPI(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		server := mockapi.Start()
		mockAPIs.Store(ts, server)
		ts.Defer(server.Close)
		cmdReplace(ts, false, []string{args[1], "http://mock", server.URL})
		return
	}
	started, _ := mockAPIs.Load(ts)
	switch server := started.(*mockapi.Server); args[0] {
	case "first":
		server.Script(args[1], mockapi.Script{First: args[2:]})
	case "requests":
		for _, r := range server.Requests() {
			fmt.Fprintln(ts.Stdout(), r.Model, r.Header.Get("X-Api-Key")+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Body)
		}
	default:
		ts.Fatalf("mockapi has no %q", args[0])
	}
}
