#!/usr/bin/env bash
# A short seeded run of every fuzz target.
set -euo pipefail
cd "$(dirname "$0")/../.."

for source in tests/fuzz/*.cpp; do
  target=$(basename "$source" .cpp)
  log=$(tests/fuzz/run "$target" -seed=1 -runs=20000 2>&1) || { tail -n 60 <<< "$log" >&2 && exit 1; }
  echo "$target: $(tail -n 1 <<< "$log")"
done
