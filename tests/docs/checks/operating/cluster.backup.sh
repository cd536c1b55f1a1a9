# shellcheck shell=bash
cd
start_service shardclock
await_time
timeline=$(field timeline)
block 'cp -a /var/lib/shardclock shardclock.backup'
sudo bash -e "$block"

sudo systemctl stop shardclock
sudo rm -r /run/shardclock /var/lib/shardclock
block 'cp -a shardclock.backup/.'
sudo bash -e "$block"
start_service shardclock
await_time
[ "$(field timeline)" = "$timeline" ] || fail "the restored host is on another timeline"
