kind: Settings
max_parallel: 16
retention: {runs: 100}

# With no channel, ticks print alerts and cron mails them. To send them instead:
#
# env_file: ~/.walle/env             # holds NTFY_URL=… and HEARTBEAT_URL=…
# channels:
#   phone: {url_env: NTFY_URL}
# heartbeat: {url_env: HEARTBEAT_URL}   # so that a dead cron is noticed from outside
