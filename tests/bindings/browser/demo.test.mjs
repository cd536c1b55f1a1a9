import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { join } from "node:path";
import test from "node:test";

import { Chromium } from "./chromium.mjs";
import { newFolder, Server, shardclock } from "./support.mjs";

const browser = new Chromium();

async function openDemo(t, server, options) {
  const tab = await browser.open(t, server.url.replace("ws", "http"), options);
  await tab.until("clock.read().state === 'synced'");
  return tab;
}

const reader = (tab) => () => tab.evaluate("clock.read()");

await test("the page syncs and draws while all UDP is dropped", async (t) => {
  const server = await Server.start(t);
  const udp = createSocket("udp4");
  const refusal = await new Promise((resolve) => udp.send("x", server.udpPort, "127.0.0.1", resolve));
  udp.close();
  assert.ok(refusal, "run this through tests/stages, which drops UDP");

  const tab = await openDemo(t, server);
  await server.assertBoundHolds(reader(tab));
  await tab.until(`document.getElementById("timeline").textContent === "${server.now().timeline}"`);
  assert.match(await tab.evaluate("document.getElementById('bound').textContent"), /^± [\d.]+ (µs|ms|s)$/);
  for (const id of ["orbits", "offset-plot", "rtt-plot"]) {
    const picture = `document.getElementById("${id}").toDataURL()`;
    await tab.until(`${picture} !== "${await tab.evaluate(picture)}"`);
  }
});

await test("two windows are in step, within their bounds", async (t) => {
  const server = await Server.start(t);
  const first = await openDemo(t, server, { newWindow: true });
  const second = await openDemo(t, server, { newWindow: true });
  for (let round = 0; round < 10; ++round) {
    const [before, between, after] = [await reader(first)(), await reader(second)(), await reader(first)()];
    assert.ok(before.earliest <= between.latest && between.earliest <= after.latest);
  }
});

await test("a throttled tab keeps its time, and a frozen one is in sync again when it is shown", async (t) => {
  const server = await Server.start(t);
  const tab = await openDemo(t, server);
  await browser.open(t, "about:blank");
  await tab.until("document.hidden");
  await tab.evaluate(`{
    let last = performance.now();
    window.longestWait = 0;
    setInterval(() => ([longestWait, last] = [Math.max(longestWait, performance.now() - last), performance.now()]), 10);
  }`);
  await tab.until("longestWait > 900");
  const replies = () => tab.evaluate("clock.server(0).accepted");
  await tab.until(`clock.server(0).accepted > ${(await replies()) + 2}`);
  await server.assertBoundHolds(reader(tab));

  await tab.call("Page.setWebLifecycleState", { state: "frozen" });
  await tab.until("clock.read().state === 'holdover'");
  const frozen = await server.assertBoundHolds(reader(tab));
  await tab.call("Page.setWebLifecycleState", { state: "active" });
  await tab.call("Page.bringToFront");
  await tab.until("clock.read().state === 'synced'");
  const shown = await server.assertBoundHolds(reader(tab));
  assert.ok(shown.time > frozen.time);
  assert.equal(shown.steps, 0);
});

await test("the bound covers a clock that is rounded to 100 ms", async (t) => {
  const server = await Server.start(t);
  const script = `{
    const fine = performance.now.bind(performance);
    performance.now = () => Math.floor(fine() / 100) * 100;
  }`;
  const tab = await openDemo(t, server, { script });
  assert.ok((await tab.evaluate("clock.resolution")) >= 200);
  for (let round = 0; round < 10; ++round) await server.assertBoundHolds(reader(tab));
  assert.equal(await tab.evaluate("clock.read().steps"), 0);
});

await test("the page says why it has no time, and takes a session from its address at any moment", async (t) => {
  const key = join(newFolder(), "key");
  shardclock("keygen", key);
  const server = await Server.start(t, "--key-file", key, "--require-token");
  const tab = await browser.open(t, `${server.url.replace("ws", "http")}#top`);
  const problem = "document.getElementById('problem').textContent";
  await tab.until(`${problem}.includes("session is missing")`);

  const session = shardclock("token", "--key-file", key, "--run-dir", server.runDir).trim();
  await tab.evaluate(`location.hash = "${session}"`);
  await tab.until(`clock.read().state === "synced" && ${problem} === ""`);
  assert.ok((await tab.evaluate("document.getElementById('another').href")).endsWith(session));

  await tab.call("Emulation.setDeviceMetricsOverride", { width: 180, height: 640, deviceScaleFactor: 2, mobile: false });
  assert.ok(await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"));
  await server.stop();
  await tab.until(`${problem}.includes("does not open")`);
});

await browser.close();
