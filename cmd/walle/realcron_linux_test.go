package main

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
)

func TestImportedJobsSeeWhatRealCronShowedThem(t *testing.T) {
	cron := os.Getenv("WALLE_TEST_CRON")
	if cron == "" || os.Geteuid() != 0 {
		testenv.Unable(t, "as root, set WALLE_TEST_CRON to the folder that Debian's cron package is unpacked in")
	}
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "unshare", "--mount", "--pid", "--net", "--mount-proc", "--kill-child", "../../testdata/realcron/compare.sh", cron, walle)
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
