package matrix

import (
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
)

// vendor is a provider that counts its calls. While it is down it asks for an hour's
// rest, and while it is up it answers once its gate is open.
const vendor = `
echo "$WALLE_JOB" >> ~/calls/"$1"
if test -e ~/"$1"-down; then
  echo '{"error_class": "provider_unavailable", "retry_after_s": 3600}' > "$WALLE_USAGE_FILE"
  exit 1
fi
read _ < ~/"$1"-gate
echo done
`

const outageProviders = `
kind: Provider
name: main
type: command
command: [sh, -c, '. ~/vendor.sh', vendor, main]
---
kind: Provider
name: spare
type: command
command: [sh, -c, '. ~/vendor.sh', vendor, spare]
`

func outageJob(name, schedule string) string {
	return fmt.Sprintf(`---
kind: Automation
name: %s
schedule: %q
models: [main/m, spare/m]
prompt: Summarise the day.
permissions: {write_roots: [~/calls]}
`, name, schedule)
}

func providerOutage(t *trial) {
	t.Write("vendor.sh", vendor)
	t.Recipes(outageProviders + outageJob("first", "0 0,3 * * *") + outageJob("second", "10,20 0 * * *") +
		outageJob("late", "30 0 * * *") + outageJob("later", "30 0 * * *"))
	t.Walle(0, "accept", "--all", "--yes")
	t.Gate("spare-gate").Open()

	t.Switch("main-down", true)
	t.Tick(0)
	t.Tick(10 * time.Minute)
	t.ExpectEffects("calls/main", 1, "while its circuit was open")
	for _, name := range []string{"first", "second"} {
		t.ExpectState(name, job.Healthy, "after falling back")
	}

	t.Switch("spare-down", true)
	t.Tick(20 * time.Minute)
	t.Tick(30 * time.Minute)
	t.ExpectEffects("calls/spare", 3, "with every route open")
	for _, name := range []string{"late", "later"} {
		t.ExpectState(name, job.Waiting, "with every route open")
		t.Expect(t.Record(name).Breaker.Failures == 0, "waiting for a route counted as a failure of %s", name)
	}

	healOnOneProbe(t)
	for _, kind := range []event.Type{event.Fallback, event.RoutesExhausted} {
		told := slices.DeleteFunc(t.Heard(), func(n event.Notice) bool { return n.Type != kind })
		t.Expect(len(told) == 1, "one outage made %d %s alerts", len(told), kind)
	}
	t.ExpectDrained()
}

// healOnOneProbe holds up the job that probes main, so that the other finds the probe taken.
func healOnOneProbe(t *trial) {
	t.Switch("main-down", false)
	t.Switch("spare-down", false)
	gate := t.Gate("main-gate")
	tick := t.Start(2*time.Hour, "tick")
	t.Await("both jobs to choose a route", func() bool { return len(t.Lines("calls/main"))+len(t.Lines("calls/spare")) >= 6 })
	t.ExpectEffects("calls/main", 2, "with two jobs due and one probe")
	gate.Open()
	tick.Wait(0)
	t.Settle()

	for _, name := range []string{"late", "later"} {
		t.ExpectState(name, job.Healthy, "once its routes were back")
	}
	for _, provider := range []string{"main", "spare"} {
		circuits, err := route.Read(t.Ledger(), provider)
		t.Check(err)
		t.Expect(len(circuits.Models) == 0, "a good probe left the circuit of %s open", provider)
	}
	t.Tick(3 * time.Hour)
	t.ExpectEffects("calls/main", 3, "once it had healed")
}
