# shellcheck shell=bash disable=SC2154
cd
save 'run_zone' recipe.h
compile "$here/drivers/dilation.cpp"
./program
