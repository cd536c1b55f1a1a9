# shellcheck shell=bash
start_service shardclock
await_time
run 'downtime count'
run 'downtime skip'
