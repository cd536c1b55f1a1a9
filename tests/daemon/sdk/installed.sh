#!/usr/bin/env bash
# installed.sh BUILD_DIR CXX: uses an installed copy as a studio would, from C through pkg-config, and from C++
# through CMake.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../../.." && pwd)
build_dir=$1 cxx=$2
scratch=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill $daemon; wait; rm -r "$scratch"' EXIT
cd "$scratch"
fail() { echo "$1" && exit 1; }

for component in server library headers; do
  cmake --install "$build_dir" --prefix prefix --component $component >/dev/null
done
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name shardclock.pc)")
export PKG_CONFIG_PATH SHARDCLOCK_RUN_DIR=$scratch/run
libdir=$(pkg-config --variable=libdir shardclock)
extra=$(readelf -d "$libdir/libshardclock.so" | grep NEEDED | grep -vE 'lib(c|m|stdc\+\+|gcc_s)\.so|ld-linux' || true)
[ -z "$extra" ] || fail "the library needs more than the standard library: $extra"

prefix/bin/shardclock serve --state-dir state --listen 127.0.0.1:0 --admin off &
daemon=$!
until prefix/bin/shardclock now >/dev/null 2>&1; do kill -0 $daemon && sleep 0.05; done

cat >now.c <<'END'
#include <shardclock/shardclock.h>
int main(void) {
  shardclock_reader* reader = shardclock_open(NULL);
  return reader && shardclock_now(reader) > 0 ? 0 : 1;
}
END
read -ra flags < <(pkg-config --cflags --libs shardclock)
cc -std=c99 -Wall -Wextra -Wpedantic -Werror now.c "${flags[@]}" -o shared
LD_LIBRARY_PATH=$libdir ./shared
read -ra flags < <(pkg-config --static --cflags --libs shardclock)
cc now.c "${flags[@]/#-lshardclock/-l:libshardclock.a}" -o static
./static

cmake -S "$source_dir/tools/examples/game_loop" -B game -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build game
game/game_loop save 3 | tee first
game/game_loop save 3 | tee second
grep -q fireball first || fail "the example never cast its spell"
! grep -q fireball second || fail "the example forgot its cooldown"

# Each line after the first must be an error, and nothing else may be.
cat >mixed.cpp <<'END'
void f(host_time h, shard_time s, wall_time w) { s += s - s; s += h - h; w += std::chrono::seconds(1); (void)(s < s);
  s = h;
  w = s;
  h = w;
  (void)(s - w);
  (void)(h < s);
  (void)(s + s);
  s = 5;
}
END
printf '#include <shardclock/shardclock.hpp>\nusing namespace shardclock;\n' >prelude.h
"$cxx" -std=c++17 -fsyntax-only -Iprefix/include -include prelude.h mixed.cpp 2>errors || true
lines=$(sed -n 's/^\([^ :]*\):\([0-9]*\):[0-9]*: error.*/\1:\2/p' errors | uniq | xargs)
[ "$lines" = "$(echo mixed.cpp:{2..8})" ] || fail "mixing kinds of time gave errors at: $lines"
