description: Archive this recipe folder, and prove that the archive can be read.
schedule: every 24h          # or a cron expression, in quotes: "0 3 * * *"
timeout: 10m
requires: {commands: [tar, gzip]}
run: |
  set -e
  mkdir -p ~/.walle/backups
  tar -czf ~/.walle/backups/recipes.part .
  mv ~/.walle/backups/recipes.part ~/.walle/backups/recipes.tar.gz

# Exit code 0 is the job's own word. These are checked by walle, and a file left
# by an earlier run does not count.
proof:
  - file: ~/.walle/backups/recipes.tar.gz
    min_bytes: 100
  - command: tar -tzf ~/.walle/backups/recipes.tar.gz > /dev/null

if_interrupted: rerun
retry_on_failure: 2          # do not wait a day after a passing fault
stale_after: 2d              # alert if there is no good backup, whatever the reason
lock: backups
