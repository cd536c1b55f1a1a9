# shellcheck shell=bash
sudo ip address add 10.0.0.1/24 dev lo
cd
start_etcd http://10.0.0.7:2379
shardclock keygen cluster.key
block 'shardclock init --key-file'
bash -e "$block" &
await_time
