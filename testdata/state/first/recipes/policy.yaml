kind: Policy
deny: ["Bash(make deploy)"]
