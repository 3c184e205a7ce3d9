package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/internal/etcdtest"
)

func init() {
	scriptCommands["etcd"] = cmdEtcd
	scriptCommands["hosts"] = cmdHosts
	scriptCommands["on"] = cmdOn
	scriptCommands["commit"] = cmdCommit
}

// etcds holds each script's server.
var etcds sync.Map

// etcd start FILE [FLAG…] starts a server, whose URL replaces http://etcd in the file.
// etcd kill and etcd restart keep its data. etcd ctl ARG… runs etcdctl. etcd requests
// notes how many it has had, and etcd requests MOST checks how many more since then.
// etcd quiet PROGRAM ARG… runs a program, which must write no job's record.
func cmdEtcd(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		server, err := etcdtest.Start(args[2:]...)
		ts.Check(err)
		etcds.Store(ts, server)
		ts.Defer(server.Close)
		ts.Setenv("ETCD", server.URL)
		cmdReplace(ts, false, []string{args[1], "http://etcd", server.URL})
		return
	}
	started, _ := etcds.Load(ts)
	switch server := started.(*etcdtest.Server); args[0] {
	case "kill":
		server.Kill()
	case "restart":
		ts.Check(server.Restart())
	case "ctl":
		out, err := server.Ctl(args[1:]...)
		ts.Check(err)
		fmt.Fprint(ts.Stdout(), out)
	case "quiet":
		revisions := func() string {
			out, err := server.Ctl("get", "walle/records/jobs/", "walle/records/jobs0", "--keys-only", "-w", "fields")
			ts.Check(err)
			_, records, _ := strings.Cut(out, `"Key"`)
			return records
		}
		before := revisions()
		if ts.Check(ts.Exec(args[1], args[2:]...)); before == "" || revisions() != before {
			ts.Fatalf("a job's record was written:\n%s\nbecame\n%s", before, revisions())
		}
	case "requests":
		now := server.Requests()
		if len(args) > 1 && now-number(ts, ts.Getenv("ETCD_REQUESTS")) > number(ts, args[1]) {
			ts.Fatalf("etcd has had %d more requests", now-number(ts, ts.Getenv("ETCD_REQUESTS")))
		}
		ts.Setenv("ETCD_REQUESTS", fmt.Sprint(now))
	default:
		ts.Fatalf("etcd has no %q", args[0])
	}
}

// hosts NAME… commits $WORK/recipes, and gives each host a clone in $WORK/NAME/recipes,
// and a program $WORK/NAME/walle that is walle on that host. It ends on the first,
// which founds the fleet if recipes/settings.yaml names the script's etcd.
func cmdHosts(ts *testscript.TestScript, _ bool, names []string) {
	work := ts.Getenv("WORK")
	ts.Check(ts.Exec("git", "-C", filepath.Join(work, "recipes"), "init", "-q", "-b", "main"))
	cmdCommit(ts, false, nil)
	for _, name := range names {
		home := filepath.Join(work, name)
		ts.Check(ts.Exec("git", "clone", "-q", filepath.Join(work, "recipes"), filepath.Join(home, "recipes")))
		program := fmt.Sprintf("#!/bin/sh\nHOME=%[1]s WALLE_HOST=%[2]s WALLE_STATE=%[1]s/state WALLE_RECIPES=%[1]s/recipes exec walle \"$@\"\n", home, name)
		ts.Check(os.WriteFile(filepath.Join(home, "walle"), []byte(program), 0o700))
		ts.Defer(func() { endRuns(filepath.Join(home, "state")) })
	}
	cmdOn(ts, false, names)
	if settings, _ := os.ReadFile(filepath.Join(work, "recipes", "settings.yaml")); strings.Contains(string(settings), "endpoints") {
		ts.Check(ts.Exec("walle", "fleet", "push"))
	}
}

// on NAME [pull] makes later commands that host's, and may bring its clone up to date.
func cmdOn(ts *testscript.TestScript, _ bool, args []string) {
	home := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Setenv("HOME", home)
	ts.Setenv("WALLE_HOST", args[0])
	ts.Setenv("WALLE_STATE", filepath.Join(home, "state"))
	ts.Setenv("WALLE_RECIPES", filepath.Join(home, "recipes"))
	if args[len(args)-1] == "pull" {
		ts.Check(ts.Exec("git", "-C", filepath.Join(home, "recipes"), "pull", "-q", "--ff-only"))
	}
}

// commit commits $WORK/recipes as it is.
func cmdCommit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", `cd "$WORK/recipes" && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm change`))
}
