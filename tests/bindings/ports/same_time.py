"""same_time.py EXPECTED ACTUAL: two transcripts must hold the same calls, and times within 1 microsecond."""

import sys
from pathlib import Path

TOLERANCE_NS = 1000
TIMES = slice(2, 7)  # Of a `read` line.
SYNCED = "1"

expected, actual = ([line.split() for line in Path(name).read_text().splitlines()] for name in sys.argv[1:])
assert len(expected) == len(actual), f"{len(actual)} lines, not {len(expected)}"

worst = synced = 0
for number, (want, got) in enumerate(zip(expected, actual), 1):
    where = f"line {number}: {got}, not {want}"
    if want[0] == "read":
        worst = max(worst, *(abs(int(a) - int(b)) for a, b in zip(want[TIMES], got[TIMES])))
        assert worst <= TOLERANCE_NS, where
        synced += want[-2] == SYNCED
        del want[TIMES], got[TIMES]
    assert want == got, where
assert synced > 3000, f"only {synced} readings were synced"
print(f"{synced} synced readings differ from those of C++ on this host by at most {worst} ns")
