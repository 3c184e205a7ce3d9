package main

import (
	"strings"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/mockapi"
)

// fixesACheck needs two attempts, the second in a conversation that knows nothing of the first.
func fixesACheck(d *desk, cli string) {
	d.write("app/check.sh", sumCheck)
	d.write("app/sum", "3\n")
	d.do("sh", "-c", "cd app && git init -q -b main && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm start")
	d.api.Script("m", mockapi.Script{When: "attempt-2", Commands: []string{"echo 5 > sum"}, Text: `{"what": "Make it five", "why": "It was short by two.", "confidence": "HIGH"}`})
	d.api.Script("m", mockapi.Script{When: "attempt-1", Commands: []string{"echo 4 > sum"}, Text: "That was my first idea."})
	d.do("sh", "-c", `cd app && "$0" fix --name task --recipes ../recipes --verify "sh check.sh" --models "$1"`, walle, cli+"/m")

	d.wantUsage(d.wantRun(run.Succeeded, run.Exited, cli+"/m", cli+"/m").Usage, cli, 4, 2)
	d.wantText("the branch", d.do("git", "-C", "app", "show", "walle/task-1"), "Make it five", "+5")
	d.wantText("the checkout", d.read("app/sum"), "3")
	d.wantText("the memory", d.read("state/failure-catalog.md"), "It was short by two.")
	second := d.asked("m")[2]
	if d.wantText("the second prompt", second, "expected 5, got 4"); strings.Contains(second, "my first idea") {
		d.Error("the second attempt saw the first")
	}
}
