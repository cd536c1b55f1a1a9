#!/usr/bin/env bash
# The C# binding under Mono, against a real server.
set -euo pipefail
# shellcheck source=tests/bindings/ports/common.sh
source "$(dirname "$0")/../bindings/ports/common.sh"

package=$root/engine/sdk/csharp
compile=(mcs -langversion:7.2 -warn:4 -warnaserror -optimize)
"${compile[@]}" -target:library -out:"$scratch/Shardclock.dll" "$package"/Runtime/*.cs
# On iOS the library is part of the app.
"${compile[@]}" -define:UNITY_IOS -target:library -out:"$scratch/ios.dll" "$package"/Runtime/*.cs
grep -qa __Internal "$scratch/ios.dll" || fail "the iOS build imports a library by name"
! grep -qiE '"name": "shardclock"' "$package"/Runtime/*.asmdef || fail "the assembly has the name of the plugin"
"${compile[@]}" -r:"$scratch/Shardclock.dll" -out:"$scratch/tests.exe" \
  "$root"/tests/bindings/csharp/*.cs "$package"/Samples~/*/*.cs
"${compile[@]}" -r:"$scratch/Shardclock.dll" -out:"$scratch/bench.exe" "$root"/bench/csharp/*.cs
version=$("$shardclock" --version)
grep -qF "\"version\": \"${version#* }\"" "$package/package.json" || fail "package.json is not of $version"

quietly "$shardclock" keygen "$scratch/key"
server_options=(--key-file "$scratch/key" --require-token --tick-rate 64)
start_server
SHARDCLOCK_SESSION=$("$shardclock" token --key-file "$scratch/key")
export SHARDCLOCK_SESSION LD_LIBRARY_PATH=$root/build/dev MONO_CRASH_NOFILE=1
mono "$scratch/tests.exe"
expect_same_time mono "$scratch/tests.exe" replay
