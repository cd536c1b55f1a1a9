# shellcheck shell=bash
cd
serve
run 'clock create world'
grep -q '"game_ns"' "$output"
save 'tell_players' sample.h
compile "$here/drivers/named_clock.cpp"
./program
program 'zone_id' cpp
