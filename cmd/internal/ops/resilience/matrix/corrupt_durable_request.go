package matrix

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
)

// Both Automations get a request. One then loses its own record, and the other
// the request's data. The Skill has run its slot when it loses its record.
const corruptRecipes = `
kind: Automation
name: refund
trigger: {webhook: {}}
run: echo paid >> ~/refund
---
kind: Automation
name: order
trigger: {webhook: {}}
run: echo placed >> ~/order
---
name: backup
schedule: "0 * * * *"
run: echo "$WALLE_SLOT" >> ~/backup
`

func corruptDurableRequest(t *trial) {
	t.Recipes(corruptRecipes)
	t.Write("request", `{"amount": 100}`)
	t.Walle(0, "accept", "--all", "--yes")
	t.Tick(0)
	t.Walle(time.Minute, "trigger", "refund", "--data", "request")
	t.Walle(time.Minute, "trigger", "order", "--data", "request")

	damages := []struct {
		name string
		do   func(string) string
	}{
		{"truncated", func(text string) string { return text[:len(text)/2] }},
		{"empty", func(string) string { return "" }},
		{"nul-filled", func(text string) string { return strings.Repeat("\x00", len(text)) }},
	}
	for _, damage := range damages {
		fork := &trial{Lab: t.Fork(damage.name)}
		surviveDamage(fork, damage.do)
		if fork.Close(); fork.Err() != nil {
			t.Check(fmt.Errorf("%s records: %w", damage.name, fork.Err()))
		}
	}
}

func surviveDamage(t *trial, damage func(string) string) {
	records := []string{"state/jobs/refund.json", "state/jobs/backup.json"}
	payloads, err := os.ReadDir(t.Path("state/events/order"))
	t.Check(err)
	for _, payload := range payloads {
		records = append(records, "state/events/order/"+payload.Name())
	}
	var damaged []string
	for _, name := range records {
		text := damage(t.Read(name))
		t.Write(name, text)
		damaged = append(damaged, text)
	}

	t.Tick(2 * time.Minute)
	t.ExpectEffects("backup", 1, "after its record was rebuilt")
	t.Tick(time.Hour)
	t.ExpectEffects("backup", 2, "at its next slot")
	t.ExpectState("refund", job.Held, "with its record damaged")
	for _, name := range []string{"refund", "order"} {
		t.ExpectEffects(name, 0, "with its request damaged")
		t.Expect(t.Record(name).LastRun == 0, "a run of %s was claimed for a request that cannot be read", name)
	}
	expectQuarantined(t, damaged)
	t.ExpectAsked("refund", event.CorruptRecord)
	t.ExpectAsked("backup", event.CorruptRecord)
	reports := slices.DeleteFunc(t.Heard(), func(n event.Notice) bool { return n.Type != event.CorruptRecord })
	t.Expect(len(reports) >= len(damaged), "of %d damaged records, %d were reported", len(damaged), len(reports))
	t.ExpectDrained()
	t.ExpectInvariants()
}

func expectQuarantined(t *trial, damaged []string) {
	paths, err := t.Ledger().Store.Quarantined()
	t.Check(err)
	var kept []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		t.Check(err)
		kept = append(kept, string(text))
	}
	slices.Sort(kept)
	t.Expect(slices.Equal(kept, slices.Sorted(slices.Values(damaged))), "the %d copies in quarantine are not the %d damaged records", len(kept), len(damaged))
}
