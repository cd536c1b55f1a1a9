# Reads the .dat files that the two programs wrote in this directory.
set terminal svg size 900,700 font "sans-serif,13" background "white"
set output "pacing.svg"
set multiplot layout 2,1
set title "Cost of pacing inputs: added delay, plus 20 ms for each 1% late (lower is better)"
set ylabel "milliseconds"
set logscale y
set yrange [1:10000]
set offsets 0.5, 0.5, 0, 0
set grid xtics ytics linecolor "#cccccc"
set xtics rotate by -30 nomirror
set key top left horizontal reverse Left
plot "pacing.dat" using 0:2:xtic(1) title "pacer" with points pointtype 7 linecolor "#0072b2", \
     "" using 0:3 title "best rule" with points pointtype 4 linecolor "#d55e00", \
     "" using 0:4 title "mean delay" with points pointtype 2 pointsize 0.8 linecolor "#555555", \
     "" using 0:5 title "fixed 100 ms" with points pointtype 8 linecolor "#555555"
set title "Two minutes of a link whose jitter comes and goes"
unset logscale y
unset offsets
set yrange [0:260]
set xtics norotate autofreq
set xlabel "seconds"
plot "pacing_trace.dat" using 1:($2 > 30 ? $2 : NaN) title "packets over 30 ms" with points pointtype 7 pointsize 0.2 linecolor "#555555", \
     "" every 6 using 1:3 title "the pacer's lead" with lines linewidth 2 linecolor "#0072b2"
unset multiplot

reset
set terminal svg size 900,400 font "sans-serif,13" background "white"
set output "referee.svg"
set title "Time until a fast clock is suspected (lower is better)"
set xlabel "how fast the cheat's clock runs, in percent"
set ylabel "seconds"
set logscale xy
set grid xtics ytics linecolor "#cccccc"
plot "referee.dat" using 1:2 title "referee" with linespoints pointtype 7 linecolor "#0072b2", \
     "" using 1:3 title "a budget of 250 ms" with linespoints pointtype 4 linecolor "#d55e00"
