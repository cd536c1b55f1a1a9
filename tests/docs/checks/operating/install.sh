# shellcheck shell=bash
# The tutorial's install comes first, as it does for most readers.
sudo cmake --install build/release
run 'install_manifest.txt'
test ! -e /usr/local/bin/shardclock

run 'cmake --install build/release'
~/.local/bin/shardclock --version
PKG_CONFIG_PATH=~/.local/lib/pkgconfig pkg-config --variable=libdir shardclock | grep "^$HOME"
