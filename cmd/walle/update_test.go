package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/internal/mockfeed"
)

// An updating is a site whose walle is a real 1.0.0, and a feed that offers a real 1.1.0.
type updating struct {
	*served
	feed *mockfeed.Feed
}

func TestUpdate(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds walle again")
	}
	t.Parallel()
	release, err := os.ReadFile(buildVersion(t, "1.1.0"))
	if err != nil {
		t.Fatal(err)
	}
	for name, story := range map[string]func(updating){
		"there-and-back": thereAndBack, "refusals": updateRefusals, "bad-start": badStartRollsBack,
		"killed": killedUpdatesSettle, "unwritable": unwritableFolder, "web": webInstalls,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := updating{&served{home: newHome(t), browser: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}, mockfeed.New(t)}
			u.binary = u.path("walle")
			u.feed.Publish("1.1.0", release)
			u.sh(`mkdir recipes; printf %s "$1" >recipes/settings.yaml; cp "$2" walle`, u.feed.Settings(), walle)
			t.Cleanup(func() { endRuns(u.path("state")) })
			story(u)
		})
	}
}

func buildVersion(t *testing.T, version string) string {
	path := filepath.Join(t.TempDir(), "walle")
	if out, err := exec.Command("go", "build", "-ldflags", "-s -w -X main.version="+version, "-o", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// says runs a script, which must exit with the code and print the text.
func (u updating) says(script string, code int, text string) {
	u.Helper()
	cmd := u.command("sh", "-c", script)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), text) {
		u.Fatalf("%s: %v, want exit code %d and %q\n%s", script, cmd.ProcessState, code, text, out)
	}
}

func (u updating) is(version string) {
	u.Helper()
	u.says("./walle --version", 0, "walle "+version+"\n")
}

// A tick that is under way starts its next job from the old binary too.
func thereAndBack(u updating) {
	u.sh(`printf %s "$1" >recipes/a.yaml; printf %s "$2" >recipes/b.yaml; echo "timout: 1s" >recipes/broken.yaml; mkdir bin; ln -s ../walle bin`,
		"schedule: every 1h\nrun: touch began; until [ -e go ]; do sleep 0.02; done", "after: a\nrun: /proc/$PPID/exe --version > keeper")
	tick := u.command("./walle", "tick")
	u.check(tick.Start())
	u.sh("until [ -e recipes/began ]; do sleep 0.02; done")

	u.says("./walle update --check", 0, "walle 1.1.0 is available; this is 1.0.0")
	u.says("./walle doctor | grep update", 0, "1.1.0 is available")
	u.says("bin/walle update --yes --expect v1.1.0 && test -L bin/walle", 0, "walle 1.1.0 has replaced 1.0.0")
	u.is("1.1.0")
	u.sh("touch recipes/go")
	_ = tick.Wait() // it exits 2, for the broken recipe
	if runtime.GOOS == "linux" {
		u.says("cat recipes/keeper", 0, "walle 1.0.0")
	}
	u.says("./walle runs a", 0, "succeeded")

	u.says("./walle update --yes", 0, "walle 1.1.0 is up to date")
	u.says("./walle update --rollback", exitRefused, "add --yes")
	u.says("./walle update --rollback --yes --json", 0, `"version": "1.0.0"`)
	u.is("1.0.0")
}

func updateRefusals(u updating) {
	u.feed.Publish("1.2.0-beta.1", nil)
	u.says("./walle update", exitRefused, "add --yes")
	u.says("./walle update --yes --expect 1.0.5", exitRefused, "1.0.5 is not the latest release, which is 1.1.0")
	u.says("./walle update --yes --expect 1.1.0 --channel beta", exitRefused, "1.1.0 is not the latest")
	u.says("./walle update --expect latest", exitUsage, "not a version")
	u.says("./walle update --channel nightly", exitUsage, "choose stable or beta")
	u.says("./walle update --rollback --check", exitUsage, "asks no feed")
	u.says("./walle update --rollback --yes", exitFailed, "nothing to go back to")
	u.sh("cp walle mine")
	u.says("mkdir typo; sed 's/public_key:.*/public_key: k.pub/' recipes/settings.yaml >typo/s.yaml; ./walle update --recipes typo --state typo/.s", exitFailed, "typo/s.yaml:4: ")
	u.says("sed /public_key/d recipes/settings.yaml >typo/s.yaml; ./walle update --check --recipes typo --state typo/.s", 0, "there is no key")
	if _, err := exec.LookPath("dpkg-query"); err == nil {
		u.sh(`mkdir -p dpkg/info; echo "$(pwd -P)/walle" >dpkg/info/walle.list; printf %s "$1" >dpkg/status`,
			"Package: walle\nStatus: install ok installed\nVersion: 1.0.0\nArchitecture: all\nMaintainer: m\nDescription: d\n")
		u.says("DPKG_ADMINDIR=dpkg ./walle update --yes", exitFailed, "belongs to dpkg")
	}

	u.feed.Put(mockfeed.List, nil)
	u.says("./walle update --check", exitFailed, "the last check failed; before that, 1.1.0 was available")
	u.feed.Put(mockfeed.List, []byte(`[{"tag_name": "v0.9.0"}]`))
	u.says("./walle update --yes --expect 0.9.0", exitRefused, "not newer")
	u.says("./walle update --yes", 0, "up to date")

	asked := u.feed.Asked()
	u.sh("./walle tick --now 2099-01-01T00:00:00Z; echo '  check_daily: true' >>recipes/settings.yaml")
	u.sh("./walle tick --now 2099-01-02T00:00:00Z; ./walle tick --now 2099-01-02T05:00:00Z")
	if got := u.feed.Asked() - asked; got != 1 {
		u.Errorf("ticks asked the feed %d times", got)
	}
	u.says("rm -r recipes; ./walle update", exitFailed, "no feed of releases")
	u.sh("cmp walle mine")
}

func badStartRollsBack(u updating) {
	u.sh(`echo 'run: "true"' >recipes/a.yaml; ./walle run a; cp walle mine; printf 'timout: 1s\n---\n{name: d, timout: 1s}\n---\n{kind: Budget, x: 1}' >recipes/b.yaml; echo '{"version": 99}' >state/jobs/c.json`)
	const snapshot = "find recipes state | sort | xargs ls -ldi; find state -type f | sort | xargs cksum"
	before := u.sh(snapshot)
	for _, unreadable := range []string{`"the job b":`, `"the job d":`, `/b.yaml":`, `"the record of c":`} {
		u.says("./walle start-check $PWD/recipes $PWD/state", 0, unreadable)
	}
	if after := u.sh(snapshot); after != before {
		u.Errorf("the start-up check changed\n%s\ninto\n%s", before, after)
	}

	u.feed.Publish("1.2.0", []byte("#!/bin/sh\ncase $0 in */walle) exit 1; esac\necho '{\"version\": \"1.2.0\"}'"))
	u.says("./walle update --yes", exitFailed, "1.2.0 was rolled back to 1.0.0")
	u.sh("cmp walle mine")
	u.says("./walle doctor | grep update", 0, "the update to 1.2.0 did not take")
	u.says("./walle update --check", 0, "did not take: it failed its start-up check")
}

// The updater is killed on each side of each write of its journal, and a tick
// then makes the journal agree with the binary.
func killedUpdatesSettle(u updating) {
	const update = `rm -f state/faults.log; echo '{"token": "t", "mode": "%s", "at": %d}' >state/faults.json; WALLE_FAULTS=t ./walle update --yes`
	u.sh("ln walle mine; ./walle update --check; " + fmt.Sprintf(update, "count", 0))
	var outcomes []string
	for i, step := range strings.Split(u.sh("cat state/faults.log"), "\n") {
		if step != "rename update-journal.json" {
			continue
		}
		for _, at := range []int{i + 1, i + 2} {
			u.sh("ln -f mine walle 2>/dev/null || cmp mine walle; rm -f state/update-journal.json")
			u.says(fmt.Sprintf(update, "kill", at)+"; echo exit $?", 0, "exit 137")
			var v view.Update
			u.check(json.Unmarshal([]byte(u.sh("./walle tick >/dev/null 2>&1; cp state/update-journal.json settled 2>/dev/null || rm -f settled; ./walle update --check --json")), &v))
			u.sh("test ! -e settled || cmp settled state/update-journal.json")
			outcomes = append(outcomes, v.Version+" "+string(view.Or(v.Last).Outcome))
		}
	}
	if got := strings.Join(outcomes, ", "); got != "1.0.0 , 1.0.0 failed, 1.1.0 installed, 1.1.0 installed" {
		u.Errorf("the outcomes are %s", got)
	}
}

func unwritableFolder(u updating) {
	u.sh("mkdir bin; mv walle bin; mkdir -m 777 state; chmod -R a+rX .; chmod a+x ..; chmod a-w bin")
	u.Cleanup(func() { u.sh("chmod u+w bin") })
	cmd := u.command("bin/walle", "update", "--yes")
	if os.Geteuid() == 0 { // who can write anywhere
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), "cannot write in ") {
		u.Errorf("%v\n%s", err, out)
	}
}

func webInstalls(u updating) {
	u.start("127.0.0.1:0")
	token := u.sh("./walle web token")
	u.ask(http.MethodPost, "/api/update/check", token)
	request, _ := http.NewRequest(http.MethodPost, u.url+"/api/update/install", strings.NewReader(`{"expect": "1.1.0"}`))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := u.browser.Do(request)
	u.check(err)
	if response.Body.Close(); response.StatusCode != http.StatusAccepted {
		u.Fatal(response.Status)
	}
	u.await("the server to come back updated", func() bool {
		now := u.ask(http.MethodGet, "/api/update", token)
		return strings.Contains(now, `"status":"up_to_date"`) && strings.Contains(now, `"outcome":"installed","from":"1.0.0","to":"1.1.0"`) &&
			strings.Contains(u.sh("cat state/update-install.log"), "1.1.0 has replaced 1.0.0")
	})
}
