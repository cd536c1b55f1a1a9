"""The peer: chronyd with `xleave`, on the same hosts and bridge. It runs with -x, so it never touches the clock."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lab import BUILD, Host, Program, Report, inside

# chrony polls at powers of two, and a member polls 40 times a second. So one client has 32, and the other 64.
POLL_EXPONENTS = -5, -6
READING_PERIOD_S = 0.02
# Columns of `chronyc -c tracking`.
CORRECTION, ROOT_DELAY, ROOT_DISPERSION = 4, 10, 11


def quantile_us(seconds: list[float], fraction: float) -> float:
    return round(sorted(seconds)[int(fraction * (len(seconds) - 1))] * 1e6, 2)


class Chronyd(Program):
    def __init__(self, host: Host, settings: str) -> None:
        home = host.state.with_suffix(".chrony")
        home.mkdir(mode=0o700, exist_ok=True)
        super().__init__(home / "log")
        self.socket = home / "socket"
        config = home / "config"
        config.write_text(f"{settings}\ncmdport 0\nbindcmdaddress {self.socket}\npidfile {home}/pid\n")
        (home / "pid").unlink(missing_ok=True)
        self.launch(inside(host.namespace, BUILD / "peers/usr/sbin/chronyd", "-x", "-d", "-u", "root", "-f", config))

    def watch(self, done: threading.Event, report: Report) -> None:
        """Server and client share one system clock, so any correction that the client would make is its error."""
        command = [str(BUILD / "peers/usr/bin/chronyc"), "-c", "-n", "-h", str(self.socket)]
        rows = []
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as chronyc:
            assert chronyc.stdin and chronyc.stdout
            while not done.wait(READING_PERIOD_S):
                print("tracking", file=chronyc.stdin, flush=True)
                rows.append(chronyc.stdout.readline().split(","))
        if any(row[-1].strip() != "Normal" for row in rows):
            raise SystemExit(f"chronyd was not synchronised:\n{self.log.read_text()}")
        errors = [abs(float(row[CORRECTION])) for row in rows]
        widths = [float(row[ROOT_DELAY]) + 2 * float(row[ROOT_DISPERSION]) for row in rows]
        report.update(error_p50_us=quantile_us(errors, 0.5), error_p99_us=quantile_us(errors, 0.99))
        report.update(width_p50_us=quantile_us(widths, 0.5))


class Peers:
    def __init__(self, clients: dict[str, Chronyd]) -> None:
        self.clients = clients

    @contextmanager
    def watching(self, report: Report) -> Iterator[None]:
        done = threading.Event()
        threads = [
            threading.Thread(target=client.watch, args=(done, report.setdefault(name, {})))
            for name, client in self.clients.items()
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            done.set()
            for thread in threads:
                thread.join()
        if not all(report[name] for name in self.clients):
            raise SystemExit("chronyd could not be watched")


@contextmanager
def peers(root: Host, followers: list[Host]) -> Iterator[Peers]:
    with ExitStack() as cleanup:
        cleanup.callback(Chronyd(root, "local stratum 1\nallow 10.7.0.0/24").kill)
        clients = {}
        for host, poll in zip(followers, POLL_EXPONENTS):
            client = Chronyd(host, f"port 0\nserver {root.ip} minpoll {poll} maxpoll {poll} xleave")
            cleanup.callback(client.kill)
            clients[f"chrony_{2 ** -poll}_polls"] = client
        yield Peers(clients)
