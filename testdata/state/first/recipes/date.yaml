schedule: "0 2 1 1 *"
timezone: Local
run: date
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
x-crontab: "0 2 1 1 * date"
