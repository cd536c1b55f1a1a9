# report.py defines $rows, with a block of "thousands/s p50 p99" for each of `servers`.
set terminal pngcairo size 1000,440 font "sans,11" noenhanced
set multiplot layout 1,2 title "Round trip outside t2..t3 against load, one core; each line ends at 90% of capacity"
set logscale xy
set xrange [8:1500]
set yrange [5:3000]
set xtics (10, 30, 100, 300, 1000)
set ytics (10, 30, 100, 300, 1000, 3000)
set xlabel "thousand requests/s"
set ylabel "µs"
set grid
set border 3
set tics nomirror
set key top right
set linetype 1 linecolor "#d55e00" pointtype 5
set linetype 2 linecolor "#0072b2" pointtype 7
set linetype 3 linecolor "#56b4e9" pointtype 9
set linetype 4 linecolor "#009e73" pointtype 13
do for [column = 2:3] {
  set title column == 2 ? "median" : "99th percentile"
  plot for [i = 0:servers - 1] $rows index i using 1:column with linespoints linewidth 2 title columnheader(1)
  unset key
}
unset multiplot
