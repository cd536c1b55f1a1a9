// A real server, and the npm package as a user gets it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const built = (program) => join(root, "build/dev/bin", program);
export const shardclock = (...words) => execFileSync(built("shardclock"), words, { encoding: "utf8" });

const scratch = mkdtempSync(join(tmpdir(), "shardclock-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
export const newFolder = () => mkdtempSync(join(scratch, "test-"));

// The deadline is far off: it only ends a test that has already failed.
export async function eventually(condition, deadline = 90_000) {
  for (const end = performance.now() + deadline; ; await sleep(20)) {
    const result = await condition();
    if (result) return result;
    assert.ok(performance.now() < end, `it never held that ${condition}`);
  }
}

// Gives code outside a test the `after` that a test has.
export async function withCleanup(body) {
  const steps = [];
  try {
    await body({ after: (step) => steps.unshift(step) });
  } finally {
    for (const step of steps) await step();
  }
}

// A project with the package and Debian's ws in its node_modules.
export function newProject() {
  const project = newFolder();
  const installed = join(project, "node_modules/shardclock");
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xf", join(root, "build/js/shardclock.tgz"), "-C", installed, "--strip-components=1"]);
  symlinkSync("/usr/share/nodejs/ws", join(project, "node_modules/ws"));
  return project;
}

export function importPackage() {
  const file = join(newProject(), "main.mjs");
  writeFileSync(file, 'export * from "shardclock";');
  return import(pathToFileURL(file));
}

export class Server {
  home = newFolder();
  port = 0;

  static async start(test, ...options) {
    const server = new Server();
    test.after(() => server.stop());
    await server.start(...options);
    return server;
  }

  // A second start takes the same WebSocket port.
  async start(...options) {
    const addresses = ["--listen", "127.0.0.1:0", "--admin", "off", "--websocket", `127.0.0.1:${this.port}`];
    const folders = ["--state-dir", join(this.home, "state"), "--run-dir", this.runDir];
    this.process = spawn(built("shardclock"), ["serve", ...addresses, ...folders, ...options]);
    this.exited = once(this.process, "exit");
    let log = "";
    this.process.stderr.on("data", (text) => (log += text));
    await eventually(() => log.includes("listening on") || this.process.exitCode !== null);
    assert.match(log, /listening on/);
    this.port = Number(log.match(/WebSocket .*?:(\d+)\//)[1]);
    this.udpPort = Number(log.match(/listening on [\d.]+:(\d+)/)[1]);
  }

  async stop() {
    this.process.kill("SIGKILL");
    await this.exited;
  }

  get runDir() {
    return join(this.home, "run");
  }
  get url() {
    return `ws://127.0.0.1:${this.port}/`;
  }
  now() {
    return JSON.parse(shardclock("now", "--json", "--run-dir", this.runDir));
  }

  // The true time lies between the server's readings before and after, however long each takes.
  async assertBoundHolds(read) {
    const before = this.now();
    const reading = await read();
    const after = this.now();
    assert.equal(reading.timeline, before.timeline);
    assert.ok(reading.earliest <= reading.time && reading.time <= reading.latest);
    assert.ok(reading.latest >= before.shard_ns / 1e6 && reading.earliest <= after.shard_ns / 1e6);
    return reading;
  }
}
