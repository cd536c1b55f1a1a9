# shellcheck shell=bash disable=SC2154
step 1
eu=(--run-dir run/shardclock-eu) us=(--run-dir run/shardclock-us)
[[ $(field timeline "${eu[@]}") != "$(field timeline "${us[@]}")" ]] || fail "the realms share a timeline"
[[ -e var/lib/shardclock-eu/timeline && -e var/lib/shardclock-us/timeline ]] || fail "a record is not where the page says"
expect "$(field tick_rate "${eu[@]}") == 60 && $(field tick_rate "${us[@]}") == 30"
shardclock now --clock world "${eu[@]}"
! shardclock now --clock world "${us[@]}" || fail "a clock of one realm is in the other"

systemctl stop shardclock@eu
shardclock ping "$own_ip:12320" --count 1
timeline=$(field timeline "${eu[@]}")
systemctl start shardclock@eu
shardclock ping "$own_ip:12310" --count 1
[[ $(field timeline "${eu[@]}") == "$timeline" ]] || fail "a restart changed the timeline"
