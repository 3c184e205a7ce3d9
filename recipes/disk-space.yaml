description: Fail, and so alert, when the disk that holds the home folder is nearly full.
schedule: every 15m
timeout: 1m
env:
  MIN_FREE_MB: 100
run: |
  free=$(df -Pk "$HOME" | awk 'NR == 2 { print int($4 / 1024) }')
  if [ "$free" -lt "$MIN_FREE_MB" ]; then
    echo "only $free MB is free under $HOME" >&2
    exit 1
  fi
  echo "$free MB is free under $HOME"

# A check is safe to repeat, so walle may run it again after a crash or a fix.
if_interrupted: rerun
# A monitor should never be given up on.
breaker: {keep_probing: 1h}
