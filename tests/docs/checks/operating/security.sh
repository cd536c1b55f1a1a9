# shellcheck shell=bash
cd
run 'serve --key-file cluster.key --require-token'
await_time
run 'ping 127.0.0.1 --count 3 --session'
save 'shardclock_session_mint' sample.h
compile "$here/drivers/session.c"
shardclock ping localhost --count 1 --session "$(./program "$(shardclock token --key-file cluster.key --token-key)")"

save 'cluster-key:2:' listed.key
sed -i "s/<32 hexadecimal digits>/$(printf '%s' {10..25})/; 2s/:10/:99/" listed.key
shardclock serve --check --key-file listed.key | grep 'key 2 signs; also accepted: 1'

for step in add promote retire; do run_inline "rotate $step"; done
shardclock serve --check --key-file cluster.key | grep 'key 2 signs'
