kind: Automation
enabled: false
description: Run a command every morning.
schedule: "0 7 * * *"
workspace: isolated
run: echo "hello from $WALLE_JOB"
