#!/usr/bin/env bash
# Release 0.1.0 and this build, side by side on a network of their own.
set -euo pipefail
cd "$(dirname "$0")/../release/upgrade"

../previous/build
PATH=$PATH:/usr/sbin exec unshare --net --map-root-user \
  sh -c 'ip link set lo up && exec python3 -B -m unittest -v upgrade_test "$@"' sh "$@"
