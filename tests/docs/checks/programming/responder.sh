# shellcheck shell=bash
cd
serve
shardclock keygen key
save 'shardclock_responder_open' sample.h
compile "$here/drivers/responder.c"
./program "$(shardclock token --key-file key --token-key)" "$(shardclock token --key-file key --id 7)"
