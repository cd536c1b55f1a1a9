#!/usr/bin/env bash
# The library on 32-bit Linux: it conforms, and reads a named clock of a 64-bit daemon to the nanosecond.
set -euo pipefail
# shellcheck source=tests/bindings/ports/common.sh
source "$(dirname "$0")/../bindings/ports/common.sh"

build=$root/build/i386
quietly cmake -S "$root" -B "$build" -G Ninja --toolchain "$root/tools/cmake/toolchains/i386.cmake" \
  -DCMAKE_BUILD_TYPE=Release -DSHARDCLOCK_SERVER=OFF
quietly cmake --build "$build" --target shardclock_static
quietly i686-linux-gnu-g++ -std=c++17 -static -I"$root/engine/sdk/include" \
  "$root/tests/bindings/ports/named_reading.cpp" "$build/libshardclock.a" -o "$scratch/named_reading"
quietly i686-linux-gnu-g++ -std=c++20 -static -I"$root" -I"$root/engine/sdk/include" \
  "$root/tests/bindings/ports/conformance.cpp" "$build/libshardclock.a" -o "$scratch/conformance"
expect_conformance qemu-i386 "$scratch/conformance"

server_options=(--staging)
start_server
quietly "$shardclock" clock create world
quietly "$shardclock" clock rate world 1000000/999983
quietly "$shardclock" advance 1000d # So that the products need all their 128 bits.
[ "$(qemu-i386 "$scratch/named_reading")" = "$("$shardclock" clock list --json | grep -oP '"clock_id":"\K\w+')" ] ||
  fail "a 32-bit reader does not read what the clock's bytes give"
