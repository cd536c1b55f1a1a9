# shellcheck shell=bash
cd
save 'shardclock_referee_create' sample.h
compile "$here/drivers/referee.c"
./program

printf '%s\n' claimed_ns,arrived_ns,echo_ns,shot 1000000000,1020000000,980000000,0 900000000,1050000000,,1 >player.csv
run 'replay --referee'
grep -qx '1000000000,2' "$output"
grep -q '^went_back .*line 3' "$output"
