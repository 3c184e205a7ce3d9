#!/bin/sh
# Runs the crontab `lines` under Debian's cron, then moves it to walle, whose tick
# that cron starts. It prints what differs between what the commands saw.
# It must be the first process of its own mount, pid and network namespaces.
set -eu
[ $$ = 1 ]
cron=$1 walle=$2 lines=${0%/*}/lines

mount -t tmpfs none /run
mount -t tmpfs none /var/spool
mkdir -p /run/etc/pam.d /run/etc/cron.d /run/home /run/elsewhere /run/seen /var/spool/cron/crontabs
echo 'root:x:0:0::/run/home:/bin/sh' >/run/etc/passwd
printf 'root:x:0:\ncrontab:x:101:\n' >/run/etc/group
printf '%s required pam_permit.so\n' auth account session >/run/etc/pam.d/cron
mount --bind /run/etc /etc

cat >/run/probe <<'END'
#!/bin/sh
{ printf 'arg [%s]\n' "$@"; pwd; umask; od -c; env | grep -v '^WALLE_' | sort; } >"/run/$1.part"
mv "/run/$1.part" "/run/seen/$1"
END
chmod +x /run/probe
odd='/run/a b%c'\''d\%e\\f'
mkdir "$odd"
cp "$walle" "$odd/walle"
export HOME=/run/home PATH="$odd:$cron/usr/bin:$cron/usr/sbin:/usr/bin:/bin"

# boot NAME starts cron as after a boot, and keeps what the commands saw in /run/NAME.
boot() {
	echo "$1" >/run/boot_id
	mount --bind /run/boot_id /proc/sys/kernel/random/boot_id
	rm -f /run/crond.reboot /run/crond.pid
	cron -f &
	until [ "$(ls /run/seen | wc -l)" = "$(grep -c '^@reboot' "$lines")" ]; do sleep 0.05; done
	kill $!
	while grep -qsx walle /proc/[0-9]*/comm; do sleep 0.05; done
	mv /run/seen "/run/$1"
	mkdir /run/seen
}

# move installs the tick, and has it come at cron's start instead of the next minute.
move() {
	walle install --recipes "$odd/recipes" --replace-imported --no-alerts --now 2020-01-01T00:00:30Z >&2
	crontab -l | sed 's/^\* \* \* \* \*/@reboot/' | crontab -
}

crontab "$lines"
boot cron
walle import crontab --recipes "$odd/recipes" >&2
move
boot line
diff -r /run/cron /run/line

PATH=$PATH:/$(printf '%01000d' 0)
move
crontab -l | grep -q tick.sh
boot script
diff -r /run/cron /run/script

walle uninstall --now 2020-01-01T00:00:30Z >&2
crontab -l | diff "$lines" -
