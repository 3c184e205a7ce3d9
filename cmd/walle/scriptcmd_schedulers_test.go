package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

const (
	crontabStandIn = `#!/bin/sh
[ -e "$WORK/denied" ] && { echo "You are not allowed to use this program (crontab)" >&2; exit 1; }
case $1 in
-l) cat "$WORK/tab" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; } ;;
-r) rm "$WORK/tab" ;;
-) cat >"$WORK/tab" ;;
esac
`
	managerStandIn = `#!/bin/sh
echo "${0##*/} $*" >>"$WORK/calls"
[ ! -e "$WORK/no-${0##*/}" ] || { echo "Failed to connect to bus" >&2; exit 1; }
`
)

// schedulers puts stand-ins first on PATH, so that a script cannot reach the machine's own.
// The crontab is the file tab, and is refused while the file denied exists. systemctl,
// loginctl and launchctl note their arguments in calls, and fail while no-NAME exists.
func cmdSchedulers(ts *testscript.TestScript, _ bool, _ []string) {
	dir := ts.MkAbs(".schedulers")
	ts.Check(os.Mkdir(dir, 0o700))
	for name, text := range map[string]string{"crontab": crontabStandIn, "systemctl": managerStandIn, "loginctl": managerStandIn, "launchctl": managerStandIn} {
		ts.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	ts.Setenv("PATH", dir+":"+filepath.Dir(walle)+":/usr/bin:/bin") // short enough for a line of cron
}
