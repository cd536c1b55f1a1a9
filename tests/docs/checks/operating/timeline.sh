# shellcheck shell=bash
start_service shardclock
run 'downtime count'
run 'downtime skip'
