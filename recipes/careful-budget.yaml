# Ceilings for each run of the Automations that name it.
kind: Budget
name: careful-budget
max_wall_s: 600
max_runs_per_day: 4
