# shellcheck shell=bash
# Fresh Debian roots under $work, for scripts that run as root.

# shellcheck source=tests/bindings/ports/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../bindings/ports/common.sh"
here=$root/tests/release/fresh_install
work=$root/build/fresh_install
# shellcheck disable=SC2034 # For the scripts that source this.
enter=$here/enter
umask 022

[ "$(id -u)" = 0 ] || fail "run this as root"
install_packages debian-archive-keyring debootstrap git iproute2
mkdir -p "$work"
chmod 700 "$work" # A root may hold a user with sudo.

# bootstrap CODENAME DIR: makes a minimal root from this machine's Debian mirror, or else from debootstrap's own.
bootstrap() {
  local new=$2.new mirror
  # shellcheck disable=SC2016 # This is apt's variable.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  rm -rf --one-file-system "$new"
  mkdir -p "$new/etc/dpkg/dpkg.cfg.d"
  printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/doc/*' >"$new/etc/dpkg/dpkg.cfg.d/disposable"
  quietly unshare --mount debootstrap --variant=minbase "$1" "$new" ${mirror:+"$mirror"}
  apt-config dump --no-empty Acquire::http Acquire::Check-Date Acquire::Check-Valid-Until \
    >"$new/etc/apt/apt.conf.d/99host"
  cp /etc/hosts "$new/etc"
  mv "$new" "$2"
}

# offline COMMAND...: with a network of its own, so that default ports are free.
offline() {
  unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
}
