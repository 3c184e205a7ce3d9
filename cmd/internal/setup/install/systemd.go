package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	timerName = "walle.timer"

	serviceText = `# Written by "walle install".
[Unit]
Description=Run the walle jobs that are due

[Service]
Type=oneshot
Environment=%s
# A timer starts no tick while the last is active, so each detaches,
# and what it leaves running must not be killed.
ExecStart=%s
KillMode=process
`
	timerText = `# Written by "walle install".
[Unit]
Description=Tick walle every minute

[Timer]
OnCalendar=minutely
AccuracySec=1s

[Install]
WantedBy=timers.target
`
)

func units(t Tick, userHome string) []File {
	dir := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userHome, ".config")), "systemd", "user")
	argv := t.argv("--detach")
	if strings.ContainsAny(t.Walle, `"'\$`) { // systemd takes these in an argument, but not in the program
		argv = append([]string{"/usr/bin/env"}, argv...)
	}
	service := fmt.Sprintf(serviceText, unitWords(t.Env), strings.ReplaceAll(unitWords(argv), "$", "$$"))
	return []File{{filepath.Join(dir, "walle.service"), service}, {filepath.Join(dir, timerName), timerText}}
}

func unitWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word); strings.ContainsAny(word, ` "'\;`) {
			quoted[i] = `"` + quoted[i] + `"`
		}
	}
	return strings.Join(quoted, " ")
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, nil, append([]string{"systemctl", "--user"}, args...)...)
	return err
}

func startTimer(ctx context.Context) error {
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return fmt.Errorf("%w\n  hint: run this in a login session of your own, or use --with cron", err)
	}
	return systemctl(ctx, "enable", "--now", timerName)
}

// linger keeps the user's timers going while they are logged out, and reports whether they did not before.
func linger(ctx context.Context) (turnedOn bool, err error) {
	uid := strconv.Itoa(os.Getuid())
	if state, _ := run(ctx, nil, "loginctl", "show-user", uid, "--property=Linger"); strings.TrimSpace(state) == "Linger=yes" {
		return false, nil
	}
	if _, err := run(ctx, nil, "loginctl", "--no-ask-password", "enable-linger", uid); err != nil {
		return false, fmt.Errorf("ticks and runs will stop when you log out, until you run `sudo loginctl enable-linger %s`: %w", uid, err)
	}
	return true, nil
}

func stopLingering(ctx context.Context) error {
	_, err := run(ctx, nil, "loginctl", "--no-ask-password", "disable-linger", strconv.Itoa(os.Getuid()))
	return err
}
