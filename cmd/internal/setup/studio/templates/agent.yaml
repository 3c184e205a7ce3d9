kind: Automation
enabled: false
description: Have a model review the past week's commits.
schedule: "0 8 * * MON"
models: [claude/sonnet]
workspace: {mode: worktree, path: ~/src/app}
prompt: |
  Read the commits of the past week.
  Write what looks risky, and why, to report.md.
proof: [{file: report.md, min_bytes: 200}]   # the model's own word is not enough
if_interrupted: rerun
budget: {max_cost_usd: 5, max_runs_per_day: 2}
