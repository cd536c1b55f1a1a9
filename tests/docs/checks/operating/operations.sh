# shellcheck shell=bash
serve
printf x >/dev/udp/127.0.0.1/12300
shardclock ping localhost --count 1
# Whether UTC is confirmed, and whether io_uring is allowed, depend on the machine.
session 'shardclock top' confirmed uring
run 'shardclock doctor'
