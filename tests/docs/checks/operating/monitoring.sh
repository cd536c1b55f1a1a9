# shellcheck shell=bash
serve
run '/readyz'
grep -q '^shardclock_time_seconds' "$output"
