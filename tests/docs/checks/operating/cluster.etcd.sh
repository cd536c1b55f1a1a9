# shellcheck shell=bash disable=SC2154
sudo ip address add 10.0.0.1/24 dev lo
cd
"$root/build/peers/usr/bin/etcd" --listen-client-urls http://10.0.0.7:2379 --advertise-client-urls http://10.0.0.7:2379 \
  &>etcd.log &
is_healthy() { curl -s http://10.0.0.7:2379/health | grep true; }
eventually is_healthy
shardclock keygen cluster.key
block 'shardclock init --key-file'
bash -e "$block" &
await_time
