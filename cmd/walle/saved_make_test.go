package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/mockfeed"
)

var saveAs = flag.String("save", "", "save a sample of all that walle stores, as testdata/state/`RELEASE`")

// TestSaveState tells the story in save.txtar, and keeps what it leaves.
func TestSaveState(t *testing.T) {
	if *saveAs == "" {
		t.Skip("it only makes test data; give -save RELEASE")
	}
	to := filepath.Join(savedDir, *saveAs)
	if _, err := os.Stat(to); err == nil {
		t.Fatalf("%s exists, and what a release stored is kept for good; choose another name", to)
	}
	testscript.Run(t, scriptWith([]string{savedDir + "/save.txtar"}, map[string]scriptCommand{
		"etcddump": cmdEtcdDump,
		"release":  func(ts *testscript.TestScript, _ bool, _ []string) { offerRelease(t, ts) },
		"prompts":  func(ts *testscript.TestScript, _ bool, _ []string) { answerPrompts(t, ts) },
		"save":     func(ts *testscript.TestScript, _ bool, dirs []string) { save(ts, dirs, to) },
	}))
}

// etcddump DIR writes each of a fleet's records to a file, as etcd holds it.
func cmdEtcdDump(ts *testscript.TestScript, _ bool, args []string) {
	var found struct{ KVs []struct{ Key, Value []byte } }
	ts.Check(json.Unmarshal([]byte(etcdctl(ts, "get", "--prefix", etcdRecords, "-w", "json")), &found))
	for _, kv := range found.KVs {
		ts.Check(writeText(filepath.Join(ts.MkAbs(args[0]), strings.TrimPrefix(string(kv.Key), etcdRecords)+".json"), string(kv.Value)))
	}
}

// release puts a copy of walle in bin, and writes Settings with a feed that offers a later one.
func offerRelease(t *testing.T, ts *testscript.TestScript) {
	feed := mockfeed.New(t)
	feed.Publish("1.1.0", []byte(ts.ReadFile(buildVersion(t, "1.1.0"))))
	ts.Check(ts.Exec("cp", walle, "bin/walle"))
	ts.Check(writeText(ts.MkAbs("recipes/settings.yaml"), feed.Settings()))
}

// prompts has a person and a model deal with prompts under `gate shadow`.
func answerPrompts(t *testing.T, ts *testscript.TestScript) {
	now, err := time.Parse(time.RFC3339, ts.Getenv("WALLE_NOW"))
	ts.Check(err)
	d := &desk{home: home{t, ts.Getenv("WORK")}, api: mockapi.Start(), now: now}
	defer d.api.Close()
	d.env = []string{"HOME=" + ts.Getenv("HOME"), "PATH=" + ts.Getenv("PATH"), "WALLE_STATE=" + d.path("state")}
	d.api.Script("reader", mockapi.Script{Text: acmeRule})
	d.write("recipes/policy.yaml", "kind: Policy\nrescue: {models: [local/reader]}\n---\n"+
		"kind: Provider\nname: local\ntype: openai\nprices: {input: 0, output: 0}\nbase_url: "+d.api.URL+"/v1\n")
	s := d.shadow("other")
	s.show("Other disk request\nWipe: nothing" + acmeMenu)
	s.await("a warning", func() bool { return len(gateView[view.GateWarnings](d, "warnings").Warnings) > 0 })
	s.quit()
	d.now = d.now.Add(time.Minute)
	s = d.shadow("acme")
	s.show("Acme shell request\nExec: make test" + acmeMenu)
	s.awaitKeys("2")
	s.show("Testing.")
	s.awaitRescue(learned.Approved)
	s.quit()

	d.write("recipes/policy.yaml", "kind: Policy\ndefault: escalate\n")
	s = d.shadow("claude")
	for n := range 2 * learned.Threshold {
		if n == learned.Threshold { // the first command becomes a rule, and the second is left ripe
			d.do(walle, "tick")
		}
		s.show(promptFor(t, "claude", []string{"make lint", "make docs"}[n/learned.Threshold]))
		s.awaitBells(n + 1)
		s.press("1")
		s.awaitKeys(strings.Repeat("1", n+1))
		s.show("Working.")
		s.await("the signal", func() bool {
			signals := gateView[view.Learned](d, "rules").Signals
			return len(signals) == 1 && signals[0].Approvals == n%learned.Threshold+1
		})
	}
	s.quit()
}

// save DIR… keeps folders, with nothing in them of the machine that made them. Under
// another boot's id, no pid in a record can be taken for a process that is alive.
func save(ts *testscript.TestScript, dirs []string, to string) {
	host, err := os.Hostname()
	ts.Check(err)
	repo, err := filepath.Abs("../..")
	ts.Check(err)
	hostName := regexp.MustCompile(`\b` + regexp.QuoteMeta(host) + `\b`)
	neutral := strings.NewReplacer(ts.Getenv("PATH"), "/usr/bin:/bin", ts.Getenv("WORK"), savedWork, filepath.Dir(walle), "/usr/local/bin",
		ts.Getenv("ETCD"), "http://etcd", proc.Self().Boot, "00000000-0000-0000-0000-000000000000")
	staged := ts.MkAbs("saved")
	for _, dir := range dirs {
		ts.Check(copyText(ts.MkAbs(dir), filepath.Join(staged, dir), func(text string) string {
			text = hostName.ReplaceAllString(neutral.Replace(text), "sample")
			for _, local := range []string{repo, os.Getenv("HOME") + "/", filepath.Dir(ts.Getenv("WORK"))} {
				if strings.Contains(text, local) {
					ts.Fatalf("a file in %s names %s:\n%s", dir, local, text)
				}
			}
			return text
		}))
	}
	ts.Check(os.CopyFS(to, os.DirFS(staged)))
}
