schedule: "0 1 1 1 *"
timezone: Local
run: echo new year
dir: "~"
env:
  PATH: /usr/bin:/bin
  SHELL: /bin/sh
# As under cron: no catching up, no time limit, and no giving up.
catch_up: skip
timeout: none
keep_children: true
breaker: {keep_probing: true}
# How `walle import` and `walle install --replace-imported` know the old line.
x-crontab: "0 1 1 1 * echo new year"
