# gnuplot -c plot.gnuplot DATA_FILE SVG_FILE
set terminal svg size 1000,420 font "sans-serif,13" background "white"
set output ARG2
set title "Error of the client's clock, 95th percentile (lower is better)"
set ylabel "milliseconds"
set logscale y
set yrange [0.005:200]
set offsets 0.5, 0.5, 0, 0
set grid xtics ytics linecolor "#cccccc"
set xtics rotate by -30 nomirror
set key top left horizontal reverse Left
plot ARG1 using 0:2:xtic(1) title "envelope" with points pointtype 7 linecolor "#0072b2", \
     "" using 0:3 title "best rival" with points pointtype 5 pointsize 0.8 linecolor "#d55e00", \
     "" using 0:4 title "lowest-rtt" with points pointtype 8 linecolor "#555555", \
     "" using 0:5 title "median" with points pointtype 2 pointsize 0.8 linecolor "#555555"
