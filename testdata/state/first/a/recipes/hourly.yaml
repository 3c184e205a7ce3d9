schedule: "0 * * * *"
run: case $WALLE_SLOT in *T04:*) echo $PPID > $WORK/began; until test -e $WORK/go; do sleep 0.05; done; esac
