// Nanoseconds a call, in Node and in Chromium, on a clock that is synced to a real server.
import { Chromium } from "../../tests/bindings/browser/chromium.mjs";
import { importPackage, Server, withCleanup } from "../../tests/bindings/browser/support.mjs";

// Also sent to the browser as text, so it refers to nothing outside itself.
function measure(clock) {
  const [CALLS, ROUNDS] = [200_000, 15];
  const calls = ["performance.now()", "clock.now(local + i * 0.001)", "clock.now()", "clock.read().tick"];
  // A loop of its own for each, so that the compiler treats the call as it would in a game.
  const loop = (call) => `let sum = 0; for (let i = 0; i < ${CALLS}; ++i) sum += ${call}; return sum;`;
  const loops = calls.map((call) => new Function("clock", "local", loop(call)));
  const costs = calls.map(() => []);
  for (let round = 0; round < ROUNDS; ++round) {
    loops.forEach((run, i) => {
      const start = performance.now();
      if (!(run(clock, start) > 0)) throw new Error("the clock has no time");
      costs[i].push(((performance.now() - start) * 1e6) / CALLS);
    });
  }
  return Object.fromEntries(calls.map((call, i) => [call, Math.round(costs[i].sort((a, b) => a - b)[ROUNDS >> 1])]));
}

await withCleanup(async (scope) => {
  const server = await Server.start(scope);
  const clock = await (await importPackage()).connect(server.url);
  await clock.ready();
  const inNode = measure(clock);
  clock.close();
  const browser = new Chromium();
  scope.after(() => browser.close());
  const tab = await browser.open(scope, server.page);
  await tab.until("clock.read().state === 'synced'");
  console.table({ [`Node ${process.version}`]: inNode, Chromium: await tab.evaluate(`(${measure})(clock)`) });
});
