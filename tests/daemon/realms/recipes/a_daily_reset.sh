# shellcheck shell=bash disable=SC2154
# Three members, so that a majority confirms UTC with or without NTP. They are advanced to next year's changes of
# daylight time, which are on the last Sundays of March and October.
export TZ=Europe/Berlin
compile daily_reset.cc
./check simulate

shardclock keygen key
boot() {
  serve shardclock 12300 --key-file key --staging
  serve second 12301 --key-file key --follow "$own_ip:12300"
  serve third 12302 --key-file key --follow "$own_ip:12300"
}
is_confirmed() { [ "$(field utc_confirmed)" = true ]; }
# expect_resets N: the game server starts, checks twice, and stops.
expect_resets() {
  eventually is_confirmed
  expect "$(./check poll) + $(./check poll) == $1" "resets at $(date -d "@$(utc)")"
}
utc() { echo $(($(field utc_ns) / 1000000000)); }
advance_to() { shardclock advance "$(($(date -d "$1" +%s) - $(utc)))s"; }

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
  for name in shardclock second third; do power_off $name; done
  boot
  expect_resets 0
  advance_to "$sunday 07:10"
  expect_resets 0
done
