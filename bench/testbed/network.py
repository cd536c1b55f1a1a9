"""Two network namespaces joined by a veth pair: the server's, and the players'. frame.h repeats the addresses."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

SERVER_IP, SERVER_MAC, SERVER_PORT = "10.0.0.1", "02:00:00:00:00:01", 12300
PROBER_IP, PLAYERS_MAC = "10.0.0.2", "02:00:00:00:00:02"
PLAYERS_RANGE = "10.64.0.0/10"
FLOODER_IP = "10.0.0.3"


@dataclass(frozen=True)
class Host:
    """A namespace, its one interface of the same name, and the core that it computes on."""

    name: str
    core: int

    def command(self, *words: object, cores: str = "") -> list[str]:
        """The command line that runs `words` here. The process cannot outlive this program."""
        prefix = ["ip", "netns", "exec", self.name, "setpriv", "--pdeathsig", "KILL", "taskset", "-c"]
        return [*prefix, cores or str(self.core), *map(str, words)]

    def ip(self, words: str) -> None:
        subprocess.run(["ip", "-n", self.name, *words.split()], check=True)

    def receive_thread(self) -> int:
        """The id of the interface's NAPI thread."""
        found = subprocess.run(["ps", "-e", "-o", "pid=,comm:40="], check=True, capture_output=True, text=True)
        return next(int(line.split()[0]) for line in found.stdout.splitlines() if f"napi/{self.name}-" in line)


@dataclass(frozen=True)
class Network:
    server: Host
    players: Host

    def ring_drops(self) -> int:
        """Requests that found the server's receive ring full. A veth counts them on the sending side."""
        link = subprocess.check_output(["ip", "-n", self.players.name, "-j", "-s", "link", "show", self.players.name])
        return int(json.loads(link)[0]["stats64"]["tx"]["dropped"])


def configure(host: Host, address: str, peer: str, peer_mac: str) -> None:
    offloads = host.command("ethtool", "-K", host.name, "gro", "on", "tso", "off", "tx", "off")
    subprocess.run(offloads, check=True, stdout=subprocess.DEVNULL)
    host.ip("link set lo up")
    host.ip(f"address add {address}/24 dev {host.name}")
    host.ip(f"link set {host.name} up")
    host.ip(f"neighbour add {peer} lladdr {peer_mac} dev {host.name} nud permanent")


@contextmanager
def network() -> Iterator[Network]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise SystemExit("the testbed needs two cores")
    server, players = Host(f"s{os.getpid()}", cores[-1]), Host(f"p{os.getpid()}", cores[0])
    with ExitStack() as cleanup:
        for host in server, players:
            subprocess.run(["ip", "netns", "add", host.name], check=True)
            cleanup.callback(subprocess.check_call, ["ip", "netns", "delete", host.name])
        one_queue = "numtxqueues 1 numrxqueues 1"
        server.ip(
            f"link add {server.name} address {SERVER_MAC} {one_queue} type veth"
            f" peer name {players.name} address {PLAYERS_MAC} {one_queue} netns {players.name}"
        )
        configure(server, SERVER_IP, PROBER_IP, PLAYERS_MAC)
        configure(players, PROBER_IP, SERVER_IP, SERVER_MAC)
        for sources in PLAYERS_RANGE, FLOODER_IP:
            server.ip(f"route add {sources} via {PROBER_IP}")
        # On a plain veth the sender does the receiver's kernel work. With a NAPI thread on its own core, the server
        # pays for it, as it would behind a network card.
        threaded = Path("/sys/class/net", server.name, "threaded")
        subprocess.run(server.command("tee", threaded), input=b"1", check=True, stdout=subprocess.DEVNULL)
        yield Network(server, players)
