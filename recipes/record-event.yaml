# To try it, take out `enabled: false`, accept it, and hand it an event:
#
#   echo '{"version": "1.2.0"}' | walle trigger record-event --data - --id release-1.2.0
kind: Automation
enabled: false
description: Keep each event that is handed in, once.
trigger: {webhook: {}}
budget: {max_wall_s: 60, max_runs_per_day: 50}
workspace: isolated
permissions:
  write_roots: [~/.walle/reports]
run: cat "$WALLE_EVENT" >> ~/.walle/reports/events.jsonl
