package matrix

import (
	"fmt"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
	"github.com/walle/walle/cmd/internal/setup/update"
	"github.com/walle/walle/spec"
)

// badRelease passes its start-up check until it has taken walle's place. There it
// fails, having first killed its updater if the switch "crash" is on.
const badRelease = `#!/bin/sh
case $0 in */walle)
	echo started >> ~/in-place
	rm ~/crash 2>/dev/null && kill -KILL $PPID
	echo cannot start >&2; exit 1
esac
echo '{"version": "%s"}'
`

// The matrix opens no connection, so each release comes from beside the binary, as
// with --rollback. From there on it is swapped in as a download is.
func updateDiskFullRollback(t *trial) {
	t.Recipes("name: sync\nschedule: every 1m\nrun: echo ran >> ~/sync")
	intact := t.CopyWalle("walle")
	offer := func(version string) {
		t.Program(".walle.previous", strings.NewReader(fmt.Sprintf(badRelease, version)))
		t.StartCopy("walle", 0, "update", "--rollback", "--yes").Wait(1, killed)
	}
	expectRolledBack := func(version, when string) {
		j, err := update.New(t.Ledger(), "", spec.Update{}, "").Journal()
		t.Check(err)
		t.Expect(intact(), "%s, a binary that does not start is in walle's place", when)
		t.Expect(j.Outcome == update.RolledBack && j.To == version, "%s, the journal has %s as %s", when, j.To, j.Outcome)
	}
	offer("9.0.1")
	expectRolledBack("9.0.1", "after a bad start")

	const journal = "state/update-journal.json"
	before := t.Read(journal)
	t.Inject(lab.Full, 1)
	offer("9.0.2")
	t.Expect(t.Read(journal) == before, "the journal changed on a full disk")
	t.ExpectEffects("in-place", 1, "with no room to record an update")
	expectRolledBack("9.0.1", "on a full disk")

	t.Mend()
	t.Switch("crash", true)
	offer("9.0.3")
	t.Expect(!intact(), "the updater was not killed in the middle of its swap")
	t.Tick(0)
	expectRolledBack("9.0.3", "after a crash and a tick")
	t.StartCopy("walle", 0, "run", "sync").Wait(0)
	t.ExpectEffects("sync", 2, "once the old binary was back")
}

// killed is the exit code of a process that a signal ended.
const killed = -1
