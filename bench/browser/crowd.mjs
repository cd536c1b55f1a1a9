// The server's memory under many WebSocket clients, and the UDP path's latency with their pings on and off in turn.
// The server has the last core, and the load the first.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { promisify } from "node:util";

import { built, importPackage, Server, WebSocket, withCleanup } from "../../tests/bindings/browser/support.mjs";

const [clients = 10_000, seconds = 3] = process.argv.slice(2).map(Number);
const [INTERVAL, ROUNDS, UDP_RATE] = [3000, 7, 20_000];
const megabytes = (file, field) => Number(readFileSync(file, "utf8").match(`${field}:\\s+(\\d+)`)[1]) / 1000;

async function udpP99(server) {
  const words = `load 127.0.0.1:${server.udpPort} --rate ${UDP_RATE} --duration ${seconds}s --json`;
  const report = JSON.parse((await promisify(execFile)(built("shardclock"), words.split(" "))).stdout);
  return { trip: report.round_trip_ns.p99 / 1000, server: report.in_server_ns.p99 / 1000 };
}

// `clients` pings an interval, spread evenly over the sockets. Returns what stops it.
function startPings(sockets, ping, tally) {
  const start = performance.now();
  let sent = 0;
  const timer = setInterval(() => {
    for (; sent < ((performance.now() - start) / INTERVAL) * clients; ++sent) {
      sockets[sent % sockets.length].send(ping);
    }
  }, 1);
  return () => {
    clearInterval(timer);
    tally.sent += sent;
  };
}

await withCleanup(async (scope) => {
  const server = await Server.start(scope, "--cores", String(cpus().length - 1));
  execFileSync("taskset", ["-apc", "0", String(process.pid)]);
  const memory = () => [megabytes(`/proc/${server.process.pid}/status`, "VmRSS"), megabytes("/proc/meminfo", "Slab")];
  const [[rssBefore, slabBefore], sockets, tally] = [memory(), [], { sent: 0, answered: 0 }];
  scope.after(() => sockets.forEach((socket) => socket.terminate()));
  while (sockets.length < clients) {
    sockets.push(new WebSocket(server.url).on("message", () => ++tally.answered));
    await once(sockets.at(-1), "open");
  }

  const ping = (await (await importPackage()).createClient()).poll().bytes;
  // The pings also disturb the UDP generator, whose core they share. Sending them to another server shows how much.
  const [other, decoys] = [await Server.start(scope, "--cores", "0"), []];
  scope.after(() => decoys.forEach((socket) => socket.terminate()));
  while (decoys.length < 1000) {
    decoys.push(new WebSocket(other.url));
    await once(decoys.at(-1), "open");
  }

  const runs = { quiet: [], pinging: [], "pinging another server": [] };
  for (let round = 0; round < ROUNDS; ++round) {
    const stop = startPings(sockets, ping, tally);
    runs.pinging.push(await udpP99(server));
    stop();
    runs.quiet.push(await udpP99(server));
    const stopDecoys = startPings(decoys, ping, { sent: 0 });
    runs["pinging another server"].push(await udpP99(server));
    stopDecoys();
  }
  const [rss, slab] = memory();
  console.log(`${clients} clients: ${tally.answered} of ${tally.sent} pings answered`);
  console.log(`server: ${rssBefore.toFixed(0)} MB before, ${rss.toFixed(0)} MB with them`);
  console.log(`kernel: ${(slab - slabBefore).toFixed(0)} MB more, for both ends of each connection`);
  for (const [name, results] of Object.entries(runs)) {
    for (const part of ["trip", "server"]) {
      const sorted = results.map((result) => Math.round(result[part])).sort((a, b) => a - b);
      console.log(`UDP p99 in µs, ${part === "trip" ? "round trip" : "t3-t2"}, ${name}: ${sorted.join(" ")}`);
    }
  }
});
