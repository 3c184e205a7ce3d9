package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/internal/etcdtest"
)

// savedDir has a folder for each release, which holds what that release stored.
const savedDir = "../../testdata/state"

// savedWork stands in a saved file for the folder that it is in.
const savedWork = "/srv/sample"

// TestSavedState runs the open-*.txtar scripts on a copy of what each release stored.
func TestSavedState(t *testing.T) {
	t.Parallel()
	releases, _ := filepath.Glob(savedDir + "/*/state")
	scripts, _ := filepath.Glob(savedDir + "/open-*.txtar")
	if len(releases) == 0 || len(scripts) == 0 {
		t.Fatal("nothing is saved in", savedDir)
	}
	for _, state := range releases {
		t.Run(filepath.Base(filepath.Dir(state)), func(t *testing.T) {
			params := scriptWith(scripts, map[string]scriptCommand{"etcdload": cmdEtcdLoad})
			params.Setup = func(env *testscript.Env) error {
				if err := setUpScript(env); err != nil {
					return err
				}
				return copyText(filepath.Dir(state), env.WorkDir, strings.NewReplacer(savedWork, env.WorkDir).Replace)
			}
			testscript.Run(t, params)
		})
	}
}

func scriptWith(files []string, commands map[string]scriptCommand) testscript.Params {
	params := scriptParams("")
	maps.Copy(commands, scriptCommands)
	params.Files, params.Cmds = files, commands
	return params
}

// copyText copies the plain files of a folder, with their text edited.
func copyText(from, to string, edit func(string) string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return writeText(filepath.Join(to, strings.TrimPrefix(path, from)), edit(string(text)))
	})
}

func writeText(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// etcdRecords is where a fleet with the default prefix keeps its records.
const etcdRecords = "walle/records/"

func etcdctl(ts *testscript.TestScript, args ...string) string {
	server, _ := etcds.Load(ts)
	out, err := server.(*etcdtest.Server).Ctl(args...)
	ts.Check(err)
	return out
}

// etcdload DIR puts into etcd what etcddump took out, by etcd's own client.
func cmdEtcdLoad(ts *testscript.TestScript, _ bool, args []string) {
	dir := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			etcdctl(ts, "put", etcdRecords+strings.TrimSuffix(path, ".json"), ts.ReadFile(filepath.Join(args[0], path)))
		}
		return err
	}))
}
