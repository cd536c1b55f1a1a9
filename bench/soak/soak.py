"""Keeps a server under load through scrapes, reloads and restarts, then checks its counters against the kernel's.

Restarts fill the first quarter of the time. The rest is one process, so that a leak has time to show.
"""

import argparse
import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

LISTEN, ADMIN = "127.0.0.1:12300", "127.0.0.1:12301"
RESTARTS = 10
SCRAPES_PER_RELOAD = 5
ALLOWED_GROWTH_KIB = 256  # A byte a request would be megabytes; an allocator's free lists settle within this.


@dataclass(frozen=True)
class Footprint:
    memory_kib: int
    descriptors: int


def wait_for(condition: Callable[[], bool], what: str) -> None:
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise SystemExit(f"gave up waiting for {what}")


def udp_counters() -> dict[str, int]:
    names, values = (line.split()[1:] for line in Path("/proc/net/snmp").read_text().splitlines() if line[:4] == "Udp:")
    return dict(zip(names, map(int, values)))


class Server:
    def __init__(self, binary: Path, home: Path) -> None:
        self.binary, self.home, self.config, self.log = binary, home, home / "shardclock.toml", home / "log"
        self.tally: Counter[str] = Counter()
        self.changes = cycle(["add", "limit", "promote", "typo", "retire"])
        self.last_read = ("", 0)
        self.process: subprocess.Popen[bytes] | None = None
        self.command("keygen", home / "cluster.key")

    def command(self, *words: object) -> str:
        return subprocess.run([self.binary, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout

    def report(self, name: str) -> Any:
        return json.loads(self.command(name, "--json", "--run-dir", self.home / "run"))

    def configure(self, extra: str = "") -> None:
        core = max(os.sched_getaffinity(0))
        self.config.write_text(
            f'listen = "{LISTEN}"\nadmin = "{ADMIN}"\ncores = [{core}]\n'
            f'state-dir = "state"\nrun-dir = "run"\nkey-file = "cluster.key"\n{extra}\n'
        )

    def logged(self, text: str) -> int:
        return self.log.read_text().count(text)

    def start(self) -> None:
        self.configure()
        with self.log.open("w") as log:
            self.process = subprocess.Popen([self.binary, "serve", "--config", self.config], stderr=log)
        wait_for(lambda: self.logged("listening on") > 0, "the server to start")

    def stop(self) -> None:
        """Its counters outlive it in the run directory, until the next start."""
        assert self.process
        self.process.terminate()
        if self.process.wait() != 0:
            raise SystemExit(f"the server failed:\n{self.log.read_text()}")
        stats = self.report("stats")
        self.tally.update({name: stats[name] for name in ("received", "answered", "kernel_drops")}, lives=1)

    def reload(self) -> None:
        assert self.process
        change = next(self.changes)
        self.configure({"limit": "rate-limit = 5000", "typo": "rate-limt = 5000"}.get(change, ""))
        if change not in ("limit", "typo"):
            self.command("rotate", change, self.home / "cluster.key")
        outcome = "not reloaded" if change == "typo" else "reloaded:"
        before = self.logged(outcome)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.logged(outcome) > before, "a reload")
        self.tally["reloads"] += 1

    def scrape(self) -> None:
        connection = http.client.HTTPConnection(ADMIN, timeout=600)
        try:
            connection.request("GET", "/metrics")
            self.tally["scrapes" if b"shardclock_" in connection.getresponse().read() else "failed scrapes"] += 1
        except OSError:
            self.tally["failed scrapes"] += 1
        finally:
            connection.close()

    def check_clock(self) -> None:
        now = self.report("now")
        timeline, time_ns = self.last_read
        if timeline and (now["timeline"] != timeline or now["shard_ns"] < time_ns):
            raise SystemExit(f"the clock went from {self.last_read} to {now}")
        self.last_read = (now["timeline"], now["shard_ns"])

    def footprint(self) -> Footprint:
        assert self.process
        proc = Path("/proc", str(self.process.pid))
        memory = next(line for line in (proc / "smaps_rollup").read_text().splitlines() if line.startswith("Anonymous"))
        return Footprint(int(memory.split()[1]), len(os.listdir(proc / "fd")))

    def work_until(self, end: float) -> list[Footprint]:
        """A scrape a second, and a footprint before each."""
        footprints = []
        while time.monotonic() < end:
            time.sleep(1)
            footprints.append(self.footprint())
            self.scrape()
            self.check_clock()
            if len(footprints) % SCRAPES_PER_RELOAD == 0:
                self.reload()
        return footprints


def soak(server: Server, rate: int, seconds: int) -> tuple[Any, list[Footprint]]:
    """Returns the load's report, and the footprints of the last process."""
    server.start()
    words = ["load", LISTEN, "--rate", str(rate), "--clients", "100000", "--duration", f"{seconds}s", "--json"]
    words.append("--no-offload")  # The kernel would count a run of requests as one datagram.
    with subprocess.Popen([server.binary, *words], stdout=subprocess.PIPE) as load:
        try:
            start = time.monotonic()
            for restart in range(1, RESTARTS + 1):
                server.work_until(start + seconds / 4 * restart / RESTARTS)
                server.stop()
                server.start()
            footprints = server.work_until(start + seconds)
            report = load.communicate()[0]
        finally:
            load.kill()
    server.stop()
    if load.returncode != 0:
        raise SystemExit(f"the load met wrong replies: {report.decode()}")
    return json.loads(report), footprints


def judge(tally: Counter[str], load: Any, footprints: list[Footprint]) -> bool:
    kernel = udp_counters()
    requests = kernel["OutDatagrams"] - tally["answered"]
    unaccounted = requests - kernel["NoPorts"] - tally["received"] - tally["kernel_drops"]
    # The first quarter is the warm-up. Least values, because a scrape may still hold its connection.
    quarter = max(len(footprints) // 4, 1)
    early, late = footprints[quarter:2 * quarter], footprints[-quarter:]
    memory = [min(one.memory_kib for one in part) for part in (early, late)]
    descriptors = [min(one.descriptors for one in part) for part in (early, late)]
    rows = {
        "requests, by the kernel's count": requests,
        "  found no server, between two": kernel["NoPorts"],
        "  answered": tally["answered"],
        "  rejected": tally["received"] - tally["answered"],
        "  dropped by the kernel, and counted": tally["kernel_drops"],
        "  unaccounted for": unaccounted,
        "sound replies at the load, within 1 s": load["answered"],
        "requests a second": load["sent_per_second"],
        "restarts": tally["lives"] - 1,
        "reloads": tally["reloads"],
        "scrapes": tally["scrapes"],
        "failed scrapes": tally["failed scrapes"],
        "anonymous memory early, KiB": memory[0],
        "anonymous memory late, KiB": memory[1],
        "descriptors early": descriptors[0],
        "descriptors late": descriptors[1],
    }
    for label, value in rows.items():
        print(f"{label:<40}{value:>14,}")
    grew = memory[1] > memory[0] + ALLOWED_GROWTH_KIB or descriptors[1] > descriptors[0]
    return unaccounted == 0 and not grew and tally["failed scrapes"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/soak/run", description=__doc__)
    parser.add_argument("--rate", type=int, default=90_000, help="requests a second (90000)")
    parser.add_argument("--seconds", type=int, default=1200, help="at least 30 (1200)")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[2] / "build/release/bin/shardclock")
    options = parser.parse_args()
    if options.seconds < 30:
        parser.error("--seconds must be at least 30")
    if any(udp_counters().values()):
        parser.error("start it with bench/soak/run, which makes it a network namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory() as home:
        server = Server(options.binary.resolve(), Path(home))
        try:
            passed = judge(server.tally, *soak(server, options.rate, options.seconds))
        finally:
            if server.process:
                server.process.kill()
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
