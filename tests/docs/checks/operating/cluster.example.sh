# shellcheck shell=bash
# The example runs until it is stopped. It must elect a root, and another when that one is killed.
block 'tools/examples/cluster/run'
bash "$block" >"$output" &
eventually grep -P 'root +synced' "$output"
read -r pid _ _ _ term < <(grep -oP '\d+ root +synced +term \d+' "$output" | tail -n 1)
kill -KILL "$pid"
eventually grep -P "(?<!$pid) root +synced +term (?!$term,)" "$output"
