# This one reports needs_setup, which is not a failure: it alerts once, and starts
# by itself when the file below exists. To set it up:
#
#   echo 'BACKUP_TO=/mnt/other-disk' > ~/.walle/copy-backup.env
description: Copy the archive to another disk after each good backup.
after: backup-recipes
timeout: 10m
env_file: ~/.walle/copy-backup.env
requires: {env: [BACKUP_TO]}
when: test -d "$BACKUP_TO"   # while the disk is unplugged, it waits quietly
run: cp ~/.walle/backups/recipes.tar.gz "$BACKUP_TO/"
proof:
  - command: cmp ~/.walle/backups/recipes.tar.gz "$BACKUP_TO/recipes.tar.gz"
if_interrupted: rerun
lock: backups
