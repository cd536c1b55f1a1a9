#!/usr/bin/env bash
# samples.sh SHARDCLOCK LIBRARY CXX: compiles every C and C++ sample of the SDK's pages, and runs those with a main().
# The first is started before the daemon, for which it must wait.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../../.." && pwd)
shardclock=$1 library=$2 cxx=$3
scratch=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill $daemon; wait; rm -r "$scratch"' EXIT
cd "$scratch"
export SHARDCLOCK_RUN_DIR=$scratch/run

awk '/^```/ { file = "" } file { print > file } /^```(c|cpp)$/ { file = sprintf("sample%02d.%s", ++n, substr($0, 4)) }' \
  "$source_dir"/docs/programming/{sdk,game-clocks}.md
programs=()
for sample in sample*; do
  language=(-x c++ -std=c++17)
  [[ $sample == *.cpp ]] || language=(-x c -std=c99)
  "$cxx" "${language[@]}" -Wall -Wextra -Werror -I"$source_dir/engine/sdk/include" -c "$sample" -o object.o
  grep -q 'int main' "$sample" || continue
  "$cxx" object.o "$library" -o "$sample.run"
  programs+=("./$sample.run")
done

timeout 60 "${programs[0]}" &
early=$!
"$shardclock" serve --state-dir state --listen 127.0.0.1:0 --admin off &
daemon=$!
wait $early
for program in "${programs[@]:1}"; do timeout 60 "$program"; done
