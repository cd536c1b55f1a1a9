#!/usr/bin/env bash
# The npm package in Node and the demo page in Chromium, on a network of their own that drops all UDP.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ "${1:-}" != --inside ]; then
  engine/sdk/js/build dev
  exec unshare --net --map-root-user "$PWD/tests/stages/$(basename "$0")" --inside
fi
PATH=$PATH:/usr/sbin
ip link set lo up
ip rule add priority 1 ipproto udp prohibit
ip rule add priority 2 lookup local
ip rule delete priority 0
for suite in tests/bindings/browser/*.test.mjs; do timeout 600 node "$suite"; done
