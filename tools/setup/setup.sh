# shellcheck shell=bash
# Set-up shared by the project's scripts. Sourcing it sets $root to the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_debian() {
  grep -qx 'ID=debian' /etc/os-release
}

# install_packages NAME...: installs the Debian packages that are missing.
install_packages() {
  local missing=() package
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! is_debian; then
    echo "This is not Debian. If the build fails, install your distribution's: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# install_groups GROUP...: installs the packages listed under tools/setup/packages/GROUP.
install_groups() {
  local group packages=()
  for group in "$@"; do
    mapfile -t -O "${#packages[@]}" packages < <(grep -hvE '^(#|$)' "$root/tools/setup/packages/$group"/*.txt)
  done
  install_packages "${packages[@]}"
}

# unpack_peer PACKAGE: unpacks a Debian package under build/peers. Installing it would start its daemon, and
# chrony's would set this machine's clock.
unpack_peer() {
  local peers=$root/build/peers
  [ ! -e "$peers/$1.unpacked" ] || return 0
  mkdir -p "$peers"
  (cd "$peers" && { apt-get download -qq "$1" || { as_root apt-get update -qq && apt-get download -qq "$1"; }; }) >&2
  dpkg-deb -x "$peers/$1"_*.deb "$peers"
  rm "$peers/$1"_*.deb
  touch "$peers/$1.unpacked"
}

# build PRESET [TARGET...]: configures and builds under build/PRESET, leaving standard output alone.
# When CI is set, warnings are errors in the dev build. Sanitizers make the compiler warn about libraries' headers.
build() {
  local preset=$1 werror=OFF
  shift
  if [ -n "${CI:-}" ] && [ "$preset" = dev ]; then werror=ON; fi
  if ! grep -qsx "SHARDCLOCK_WERROR:BOOL=$werror" "$root/build/$preset/CMakeCache.txt" ||
    [ ! -e "$root/build/$preset/build.ninja" ]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING -DSHARDCLOCK_WERROR=$werror >/dev/null
  fi
  cmake --build "$root/build/$preset" --target "${@:-all}" | sed -u '/^ninja: no work to do/d; /Re-checking globbed/d' >&2
}
