# shellcheck shell=bash
compile dilation.cc
./check
