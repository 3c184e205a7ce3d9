kind: Settings
timezone: Europe/Paris
retention: {runs: 50}
channels: {pager: {command: test -e pager-is-up}}
