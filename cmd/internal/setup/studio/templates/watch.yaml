kind: Automation
enabled: false
description: Act each time that a file changes.
trigger:
  file: {path: ~/inbox/orders.csv, changed: true}
workspace: isolated
run: cat "$WALLE_EVENT"
