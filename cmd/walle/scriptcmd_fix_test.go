package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["project"] = cmdProject
	scriptCommands["gocache"] = cmdGoCache
}

// gocache lends a script this user's Go build cache, without which `go test` takes half a minute.
func cmdGoCache(ts *testscript.TestScript, _ bool, _ []string) {
	dir, err := exec.Command("go", "env", "GOCACHE").Output()
	ts.Check(err)
	ts.Setenv("GOCACHE", strings.TrimSpace(string(dir)))
}

// sumCheck passes once the file sum holds 5. A word there stands for a failure of another kind.
const sumCheck = `#!/bin/sh
case $(head -1 sum) in
5) exit 0 ;;
syntax) echo "sum.c:1:5: error: expected ';' before '}' token" ;;
*) echo "check.sh:6: expected 5, got $(head -1 sum)" ;;
esac
exit 1
`

// project DIR commits a folder as a new repository, and moves there. Unless it has
// its own, it gets the files check.sh and sum, which holds 3. Recipes are in $WORK/recipes.
func cmdProject(ts *testscript.TestScript, _ bool, args []string) {
	dir, recipes := ts.MkAbs(args[0]), filepath.Join(ts.Getenv("WORK"), "recipes")
	ts.Check(os.MkdirAll(dir, 0o700))
	ts.Check(os.MkdirAll(recipes, 0o700))
	ts.Setenv("WALLE_RECIPES", recipes)
	for name, text := range map[string]string{"check.sh": sumCheck, "sum": "3\n"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			ts.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
		}
	}
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("sh", "-c", "git init -q -b main && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm start"))
}
