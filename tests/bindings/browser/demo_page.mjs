// What a visitor sees on the demo page, as expressions for any browser to evaluate.
import assert from "node:assert/strict";

import { eventually } from "./support.mjs";

export const textOf = (id) => `document.getElementById("${id}").textContent`;

export const clockCard = (name) => `[...document.querySelectorAll(".clock")]
  .map((card) => Object.fromEntries(["name", "rate", "reading"].map((part) =>
    [part, card.querySelector("." + part).textContent])))
  .find((card) => card.name === ${JSON.stringify(name)})`;

// Makes the clock "world", slows it and pauses it. A paused clock must show the millisecond that the server has.
export async function assertShowsGameClock(tab, server) {
  const card = clockCard("world");
  server.command("clock", "create", "world");
  await tab.until(`${card}.rate === "at 1× speed"`);
  server.command("clock", "rate", "world", "0.5", "--in", "250ms");
  await tab.until(`${card}.rate === "at 1/2× speed"`);
  await tab.until(`${card}.reading !== "${await tab.evaluate(`${card}.reading`)}"`);

  server.command("clock", "pause", "world", "--in", "250ms");
  await tab.until(`/^(paused|holding)/.test(${card}.rate)`);
  // A page that heard of the pause late holds a later reading, until it is loaded again.
  await tab.evaluate("window.isStale = true, setTimeout(() => location.reload())");
  await tab.until(`!window.isStale && ${card}.rate === "paused"`);
  const { game_ns } = await eventually(() => {
    const reading = server.now("--clock", "world");
    return reading.rate === 0 && reading;
  });
  assert.equal(await tab.evaluate(`${card}.reading`), `0d ${new Date(game_ns / 1e6).toISOString().slice(11, 23)}`);
}
