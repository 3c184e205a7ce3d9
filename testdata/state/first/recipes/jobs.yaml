{name: sync, schedule: "0 3 * * *", run: echo the token has expired; test -e token, breaker: {failures: 1}}
---
{name: backup, schedule: every 1h, run: sh backup.sh}
---
{name: prune, after: backup, run: [echo, pruned]}
---
{name: mail, schedule: "@daily", requires: {env: [MAIL_HOST]}, run: echo sent}
