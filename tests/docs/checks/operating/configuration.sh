# shellcheck shell=bash
cd
shardclock keygen cluster.key
save 'rate-limit = 10_000' shardclock.toml
session 'serve --config shardclock.toml --check'
