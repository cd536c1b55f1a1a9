# shellcheck shell=bash disable=SC2154
run 'cmake --install build/release'
~/.local/bin/shardclock --version
PKG_CONFIG_PATH=~/.local/lib/pkgconfig pkg-config --variable=libdir shardclock | grep "^$HOME"
