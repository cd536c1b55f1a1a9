# shellcheck shell=bash
# On a staging timeline, so that the hour can be skipped.
minute=60000000000
serve shardclock 12300 --staging
step 1
step 2
shardclock advance 6m
paused=$(field game_ns --clock world)
expect "$paused >= 5 * $minute && $paused < 6 * $minute" "it stops after five minutes"

power_off shardclock
serve shardclock 12300
shardclock advance 50m
expect "$(field game_ns --clock world) == $paused" "it stands still through a reboot"

shardclock advance 19m
ran=$(($(field game_ns --clock world) - paused))
expect "$ran >= 10 * $minute && $ran < 12 * $minute" "it resumes after an hour"
