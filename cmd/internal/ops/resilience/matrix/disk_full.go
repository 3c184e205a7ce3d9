package matrix

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

const diskFullRecipes = `
name: backup
schedule: "0 * * * *"
if_interrupted: hold
run: exec < ~/gate; echo "$WALLE_SLOT" >> ~/backup; read _
`

func diskFull(t *trial) {
	t.Recipes(diskFullRecipes)
	fillDuringRun(t)

	const record, unrecorded = "state/jobs/backup.json", 1
	before := t.Read(record)
	t.Start(time.Hour, "tick").Wait(unrecorded)
	t.Settle()
	t.ExpectEffects("backup", 1, "with no room to record a run")
	t.Expect(t.Read(record) == before, "the job's record changed on a full disk")
	t.ExpectTold("", event.StoreFailed)

	t.Mend()
	t.Tick(time.Hour + time.Minute)
	t.ExpectEffects("backup", 2, "once there was room again")
	t.ExpectNoRepeats("backup")
	t.ExpectState("backup", job.Healthy, "once there was room again")
	filed, err := t.Ledger().Result("backup", 1)
	t.Expect(filed.Status == run.Succeeded, "history lacks the run that ended on a full disk: %v", err)
}

func fillDuringRun(t *trial) {
	gate := t.Gate("gate")
	tick := t.Start(0, "tick")
	t.AwaitEffects("backup", 1)
	t.Inject(lab.Full, 1)
	gate.Open()
	tick.Wait()
	r := t.Record("backup")
	t.Expect(r.Last().Status == run.Succeeded, "a run that ended on a full disk has no result")
	t.Settle()
}
