package catalog

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
)

func TestAnIdleTickChecksUpToAThousandRecords(t *testing.T) {
	for jobs, want := range map[int]bool{1000: false, 1001: true} {
		c := Catalog{ledger: ledger.Open(t.TempDir(), 0), index: index{jobs: make([]entry, jobs)}}
		c.index.jobs[0] = entry{name: "deleted", record: 9}
		if first, second := c.sampleStands(time.Unix(0, 0)), c.sampleStands(time.Unix(60, 0)); first || second != want {
			t.Errorf("of %d, the one that changed is passed over: %t, and a minute later %t", jobs, first, second)
		}
	}
}
