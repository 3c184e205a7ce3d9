kind: Automation
name: deploy
schedule: "0 4 4 1 *"
run: echo $PPID > $WORK/keeper; sleep 600
---
kind: Automation
name: hook
trigger: {webhook: {}}
pin: [backup.sh]
phases:
  - {name: copy, run: cp "$WALLE_EVENT" event, proof: [{file: event}]}
  - {name: show, run: cat event}
---
{kind: Budget, name: shared, max_cost_usd: 20, max_actions: 8, pool: {max_cost_usd_per_day: 100}}
---
kind: Automation
name: parent
prompt: Share the work.
models: [claude/gone, claude/opus]
permissions: {tools: [Read, "Bash(touch:*)"]}
budget: shared
---
{kind: Automation, name: review, prompt: Review., models: [codex/ok], context: continued}
---
{kind: Automation, name: nightly, prompt: Work., models: [claude/first, claude/ok], if_interrupted: rerun}
