#!/usr/bin/env bash
# The daemon and the engine again under AddressSanitizer and UBSan, and their threads under ThreadSanitizer.
set -euo pipefail
# shellcheck source=tools/setup/setup.sh
source "$(dirname "$0")/../../tools/setup/setup.sh"

# sanitized PRESET SUITE...
sanitized() {
  local preset=$1
  shift
  build "$preset" "${@/%/_tests}"
  printf "$root/build/$preset/bin/%s_tests\n" "$@" | xargs -P "$(nproc)" -I {} env {} --gtest_brief=1
}

sanitized asan wire timeline cluster server sdk http
TSAN_OPTIONS=halt_on_error=1 sanitized tsan timeline server cluster_follow
