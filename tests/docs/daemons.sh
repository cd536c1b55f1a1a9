# shellcheck shell=bash
# How the checks start, watch and stop daemons.

eventually() {
  for _ in {1..600}; do
    if "$@" &>/dev/null; then return; fi
    sleep 0.1
  done
  fail "this never held: $*"
}

# expect ARITHMETIC [WHY]
expect() { (($1)) || fail "expected $1: ${2:-}"; }

# field NAME [OPTION...]: of `shardclock now`.
field() { shardclock now --json "${@:2}" | grep -oP "\"$1\":\"?\K[^\",}]+" | sed -n 1p; }

# shellcheck disable=SC2120 # The checks pass options.
await_time() { eventually shardclock now "$@"; }

# serve [OPTION...]: starts a daemon as this user. It publishes the time before it opens its command socket and its
# admin port, so this also waits for the last line that a start logs.
serve() {
  local log
  log=$(mktemp)
  shardclock serve "$@" 2> >(tee "$log" >&2) &
  eventually grep 'rate limit' "$log"
  await_time
}

# start_etcd URL
start_etcd() {
  "${root:?}/build/peers/usr/bin/etcd" --data-dir ~/etcd --listen-client-urls "$1" --advertise-client-urls "$1" \
    &>~/etcd.log &
  eventually curl --fail "$1/health"
}

# start_service UNIT [SETTING...]: starts shardclock.service or an instance of its template, with these lines of TOML.
start_service() {
  printf '%s\n' '# Settings' "${@:2}" | sudo tee "/etc/shardclock/${1#*@}.toml" >/dev/null
  sudo systemctl start "$1"
}

# power_off UNIT: leaves what a reboot would, which is no run directory and a record from another boot.
# gzip ends its output with the CRC-32 that the record needs.
power_off() {
  local name=${1/@/-} pid
  local record=/var/lib/$name/timeline
  pid=$(<"/run/$1.pid")
  sudo kill -KILL "$pid"
  eventually test ! -e "/proc/$pid"
  sudo rm -r "/run/$name"
  printf '%032d' 0 | sudo dd of="$record" bs=1 seek=72 conv=notrunc status=none
  sudo tail -c +13 "$record" | gzip | tail -c 8 >"$HOME/trailer"
  sudo dd if="$HOME/trailer" of="$record" bs=1 seek=8 count=4 conv=notrunc status=none
}
