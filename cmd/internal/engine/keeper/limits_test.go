package keeper

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestAPreconditionHas30Seconds(t *testing.T) {
	testenv.Shorten(t, &checkTimeout, 30*time.Second)
	for key, want := range map[string]job.State{"when: sleep 20": job.Waiting, "requires: {check: sleep 20}": job.NeedsSetup} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "slow.yaml"), []byte("schedule: every 1m\nrun: exit 0\n"+key), 0o600); err != nil {
			t.Fatal(err)
		}
		set, err := spec.Load(dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		o := Check(t.Context(), NewOrder(set, set.Job("slow"), nil), job.Checks{Requires: true, When: true}, filepath.Join(dir, "temp"), time.Now())
		if o == nil || o.State != want || !strings.Contains(o.Detail, "timed out") {
			t.Errorf("%s gives %+v", key, o)
		}
	}
}
