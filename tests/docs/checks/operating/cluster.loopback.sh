# shellcheck shell=bash
cd
run '--state-dir three'
for member in one two three; do await_time --run-dir $member/run; done
run 'stats --run-dir two/run'
grep -q 'is a follower' "$output"
expect "$(grep -c "answered.*timeline $(field timeline --run-dir one/run)" "$output") == 3" "one timeline"
wait
