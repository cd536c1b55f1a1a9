import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { rmSync } from "node:fs";
import test from "node:test";

import { Chromium } from "./chromium.mjs";
import { assertShowsGameClock, clockCard, textOf } from "./demo_page.mjs";
import { newFolder, newKeyFile, Server, shardclock } from "./support.mjs";

const browser = new Chromium();

async function openDemo(t, server, options) {
  const tab = await browser.open(t, server.page, options);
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

// A sideways scroll bar would appear. This width is that of a phone whose text is twice as large.
async function assertFitsAPhone(tab) {
  const screen = { width: 180, height: 640, deviceScaleFactor: 2, mobile: false };
  await tab.call("Emulation.setDeviceMetricsOverride", screen);
  assert.ok(await tab.evaluate("document.documentElement.scrollWidth <= innerWidth"));
}

await test("the page says why it has no time, and takes a session from its address at any moment", async (t) => {
  const key = newKeyFile();
  const server = await Server.start(t, "--key-file", key, "--require-token");
  const tab = await browser.open(t, `${server.page}#top`);
  await tab.until(`${textOf("problem")}.includes("session is missing")`);
  await assertFitsAPhone(tab);

  await tab.evaluate(`location.hash = "${server.command("token", "--key-file", key).trim()}"`);
  await tab.until(`clock.read().state === "synced" && ${textOf("problem")} === ""`);
  await assertFitsAPhone(tab);

  const copied = await browser.open(t, await tab.evaluate("document.getElementById('another').href"));
  await copied.until(`${textOf("state")} === "synced"`);
});

await test("a fragment that is no session does not stop the page", async (t) => {
  const server = await Server.start(t);
  const tab = await browser.open(t, `${server.page}#top`);
  await tab.until(`${textOf("state")} === "synced"`);
});

await test("the page gives the present reason, and leaves a gap in the round trips during holdover", async (t) => {
  const server = await Server.start(t, "--key-file", newKeyFile(), "--follow", "127.0.0.1:9");
  const tab = await browser.open(t, server.page);
  await tab.until(`${textOf("problem")}.includes("has no time yet; \`shardclock doctor\`")`);
  await server.stop();
  await tab.until(`${textOf("problem")}.includes("does not open; check that the server is running")`);

  rmSync(server.home, { recursive: true });
  await server.start();
  // Only the plotted line is opaque: the grid is thinner than a pixel, and the labels are below the plot or left of it.
  const lineAtTheRightEdge = `(({ width, height } = document.getElementById("rtt-plot")) =>
    document.getElementById("rtt-plot").getContext("2d").getImageData(width - 2, 0, 2, height - 20).data
      .some((value, i) => i % 4 === 3 && value > 200))()`;
  await tab.until(`${textOf("problem")} === "" && ${lineAtTheRightEdge}`);
  await server.stop();
  await tab.evaluate("clock.resync()"); // Holdover at once, without the wait of 12 s.
  await tab.until(`${textOf("state")} === "holdover" && ${textOf("rtt")} === "–" && !${lineAtTheRightEdge}`);
  await tab.until(`${textOf("problem")}.includes("does not open")`);
});

await test("a named clock slows, pauses and is replaced on the page when the operator says so", async (t) => {
  const server = await Server.start(t, "--demo-clocks");
  const tab = await openDemo(t, server);
  await tab.until(`${textOf("game-note")}.includes("clock create")`);
  await assertShowsGameClock(tab, server);

  server.command("clock", "remove", "world");
  server.command("clock", "create", "world");
  server.command("clock", "create", "a".repeat(32));
  await tab.until(`${clockCard("world")}.rate === "at 1× speed" && ${clockCard("a".repeat(32))}.rate !== ""`);
  await assertFitsAPhone(tab);
  server.command("clock", "remove", "world");
  await tab.until("document.querySelectorAll('.clock').length === 1");
});

await test("a server that was not asked to show its clocks tells nothing of them", async (t) => {
  const server = await Server.start(t);
  server.command("clock", "create", "secret-event");
  const response = await fetch(`${server.page}clocks`);
  assert.equal(response.status, 404);
  assert.doesNotMatch(await response.text(), /secret/);
  const tab = await openDemo(t, server);
  await tab.until(`${textOf("game-note")}.includes("--demo-clocks")`);
  const folders = ["--state-dir", newFolder(), "--run-dir", newFolder()];
  assert.throws(() => shardclock("serve", "--check", "--demo-clocks", ...folders), /--demo-clocks needs --websocket/);
});

await test("a clock's name stays text", async (t) => {
  const server = await Server.start(t, "--demo-clocks");
  server.command("clock", "create", "world");
  // The server refuses such a name, so the page gets it from a stand-in.
  const name = "<i>&amp;</i>";
  const script = `{
    const real = fetch;
    window.fetch = async (...given) => new Response((await (await real(...given)).text()).replace("world", "${name}"));
  }`;
  const tab = await openDemo(t, server, { script });
  await tab.until(`${clockCard(name)}.rate === "at 1× speed"`);
  assert.equal(await tab.evaluate("document.querySelector('#clocks i')"), null);
});

await browser.close();
