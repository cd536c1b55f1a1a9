# shellcheck shell=bash
run_beside 'tools/run ping'
cd

# first_tick TEXT: runs the endless sample until it prints a tick, which must be the daemon's.
first_tick() {
  local before tick
  save "$1" sample.cpp
  compile sample.cpp
  before=$(field tick)
  read -r _ _ tick < <(./program)
  expect "$before - 1 <= $tick && $tick <= $(field tick) + 60"
}
first_tick 'simulate tick'
first_tick 'draw tick'
