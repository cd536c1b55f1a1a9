# shellcheck shell=bash
cd
save 'run_zone' recipe.h
compile "$here/drivers/dilation.cpp"
./program
