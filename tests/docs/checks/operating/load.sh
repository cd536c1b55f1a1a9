# shellcheck shell=bash disable=SC2154
serve
run 'shardclock load 127.0.0.1'
