package install

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

const (
	agentLabel = "walle.tick"

	// An empty calendar interval is every minute, on the minute. Like a timer of
	// systemd's, it starts no tick while the last is going.
	agentText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>StartCalendarInterval</key><dict/>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardOutPath</key><string>%[4]s</string>
  <key>StandardErrorPath</key><string>%[4]s</string>
</dict>
</plist>
`
)

func launchAgent(t Tick, home string) File {
	var args, env strings.Builder
	for _, arg := range t.argv("--detach") {
		fmt.Fprintf(&args, "    <string>%s</string>\n", html.EscapeString(arg))
	}
	for _, entry := range t.Env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&env, "    <key>%s</key><string>%s</string>\n", name, html.EscapeString(value))
	}
	return File{
		Path: filepath.Join(filepath.Dir(home), "Library", "LaunchAgents", agentLabel+".plist"),
		Text: fmt.Sprintf(agentText, agentLabel, &args, &env, html.EscapeString(filepath.Join(home, "tick.log"))),
	}
}

func launchDomain() string { return fmt.Sprint("gui/", os.Getuid()) }

func loadAgent(ctx context.Context, path string) error {
	if err := unloadAgent(ctx); err != nil { // launchd reads the file only as it loads it
		return err
	}
	_, err := run(ctx, nil, "launchctl", "bootstrap", launchDomain(), path)
	return err
}

func unloadAgent(ctx context.Context) error {
	service := launchDomain() + "/" + agentLabel
	if _, err := run(ctx, nil, "launchctl", "print", service); err != nil {
		return nil //nolint:nilerr // it is not loaded
	}
	_, err := run(ctx, nil, "launchctl", "bootout", service)
	return err
}
