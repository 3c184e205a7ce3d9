package matrix

import "time"

// stubborn leaves behind a process that ignores INT and TERM, has no parent and,
// where there is a setsid, is in a session of its own. If that process is alive
// when the gate opens, it says so.
const stubborn = `
trap '' INT TERM
( $(command -v setsid) sh -c 'exec < ~/gate; echo "$0" >> ~/children; read _; echo "$0" >> ~/survivors' "$WALLE_JOB" & )
`

// One for each way in which a run's processes come to be ended.
const ownedRecipes = `
name: finished
schedule: "0 0 * * *"
run: sh stubborn.sh; read _ < ~/finish
---
name: cancelled
schedule: "0 0 * * *"
run: sh stubborn.sh; read _ < ~/gate
---
name: lost
schedule: "0 0 * * *"
run: sh stubborn.sh; read _ < ~/gate
`

// The bystander looks like the children, but any signal ends it.
const bystander = `exec < ~/gate; echo waiting >> ~/bystander; read _; echo alive >> ~/bystander`

func ownedProcessKill(t *trial) {
	t.Recipes(ownedRecipes)
	t.Write("recipes/stubborn.sh", stubborn)
	gate, finish := t.Gate("gate"), t.Gate("finish")
	first := t.Start(0, "tick")
	t.AwaitEffects("children", 3)
	t.Shell(bystander)
	t.AwaitEffects("bystander", 1)

	// All three at once, since each takes the whole grace between TERM and KILL.
	t.KillKeeper("lost")
	finish.Open()
	second, cancel := t.Start(time.Minute, "tick"), t.Start(time.Minute, "cancel", "cancelled")
	cancel.Wait(0)
	second.Wait(0)
	first.Wait()

	gate.Open()
	t.Settle()
	t.Expect(len(t.Lines("survivors")) == 0, "a child outlived the run of %v", t.Lines("survivors"))
	t.Expect(len(t.Lines("bystander")) == 2, "a process that walle had not started was ended")
}
