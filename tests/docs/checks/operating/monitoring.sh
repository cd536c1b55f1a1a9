# shellcheck shell=bash disable=SC2154
serve
run '/readyz'
grep -q '^shardclock_time_seconds' "$output"
