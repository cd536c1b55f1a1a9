# shellcheck shell=bash
cd
save 'SHARDCLOCK_SNAPSHOTS' snapshots.h
save 'SHARDCLOCK_INPUTS' inputs.h
compile "$here/drivers/pacing.c"
./program

echo sent_ns,arrived_ns,known_ns >link.csv
for second in {1..9}; do echo "${second}000000000,${second}020000000,${second}020000000"; done >>link.csv
run 'replay --pace'
grep -qx 'now_ns,delay_ns' "$output"
grep -q '^mean delay' "$output"
