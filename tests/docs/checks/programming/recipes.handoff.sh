# shellcheck shell=bash
# The player leaves a follower, whose bound has a width, for the root and for another follower.
cd
save 'wait_out_bound' recipe.h
compile "$here/drivers/handoff.cpp"
shardclock keygen key
serve --key-file key
for host in 2 3; do
  shardclock serve --key-file key --listen "127.0.0.$host" --follow 127.0.0.1 --state-dir "$host" --run-dir "$host/run" &
  await_time --run-dir "$host/run"
done
./program 2/run 3/run
./program 2/run ~/.local/state/shardclock/run
