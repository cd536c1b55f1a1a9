# shellcheck shell=bash
# Three members, so that a majority confirms UTC with or without NTP. They are advanced to next year's changes of
# daylight time, which are on the last Sundays of March and October.
export TZ=Europe/Berlin
cd
save 'next_reset' recipe.h
compile "$here/drivers/daily_reset.cpp"
./program simulate

sudo shardclock keygen /etc/shardclock/key
sudo chown shardclock /etc/shardclock/key
boot() {
  start_service shardclock 'key-file = "key"' 'staging = true'
  for host in 2 3; do
    start_service "shardclock@$host" 'key-file = "key"' "listen = '127.0.0.$host'" 'follow = "127.0.0.1"'
  done
}
is_confirmed() { [ "$(field utc_confirmed)" = true ]; }
# expect_resets N: the game server starts, checks twice, and stops.
expect_resets() {
  eventually is_confirmed
  expect "$(./program poll) + $(./program poll) == $1" "resets at $(date -d "@$(utc)")"
}
utc() { echo $(($(field utc_ns) / 1000000000)); }
advance_to() { sudo shardclock advance "$(($(date -d "$1" +%s) - $(utc)))s"; }

boot
for month in 03 10; do
  last=$(($(date +%Y) + 1))-$month-31
  sunday=$(date -d "$last -$(date -d "$last" +%w) days" +%F)
  advance_to "$sunday 00:30"
  expect_resets 1
  advance_to "$sunday 05:50"
  expect_resets 0
  advance_to "$sunday 06:01"
  expect_resets 1
  for unit in shardclock shardclock@2 shardclock@3; do power_off $unit; done
  boot
  expect_resets 0
  advance_to "$sunday 07:10"
  expect_resets 0
done
