# shellcheck shell=bash
cd
serve
save 'udp_client client' over_udp.h
compile "$here/drivers/udp_client.cpp"
./program

save 'shardclock_client_create' start.h
save 'shardclock_client_receive_between' frame.h
save 'shardclock_client_input_stamp' stamp.h
compile "$here/drivers/client.c"
./program

session 'shardclock ping localhost'
run 'shardclock replay link.csv'
grep -qx 'local_ns,shard_ns,earliest_ns,latest_ns' "$output"
