// Ticks of shard time or of a game clock's readings. Tick 0 begins at time 0.
import { badNumber, checkCount } from "./arguments.js";
import { loadedCore } from "./core.js";
import { checkInt64, checkMs, toNs } from "./time.js";
import type { Like, TickRate, Time } from "./types.js";

/** The last rate that the core took. A game has one, so the core is seldom asked. */
const known: TickRate = { ticks: NaN, seconds: NaN };

function checkRate({ ticks, seconds }: TickRate): TickRate {
  if (ticks === known.ticks && seconds === known.seconds) return known;
  if (Number.isNaN(loadedCore().exports.tickAtMs(checkCount("ticks", ticks), checkCount("seconds", seconds), 0))) {
    throw new RangeError("shardclock: a tick rate's ticks and seconds must each be from 1 to 1000000");
  }
  return Object.assign(known, { ticks, seconds });
}

/** The tick in progress at a time. It is NaN for NaN. */
export function tickAt<Asked extends Time>(time: Asked, rate: TickRate): Like<Asked> {
  const { exports } = loadedCore();
  const { ticks, seconds } = checkRate(rate);
  if (typeof time === "bigint") return exports.tickAt(ticks, seconds, toNs(time)) as Like<Asked>;
  return exports.tickAtMs(ticks, seconds, checkMs(time)) as Like<Asked>;
}

/** How far a time is into its tick, from 0 up to but not including 1. */
export function tickPhase(time: Time, rate: TickRate): number {
  const { ticks, seconds } = checkRate(rate);
  return loadedCore().exports.tickPhase(ticks, seconds, toNs(time));
}

/** The time at which a tick begins: milliseconds for a number, and nanoseconds for a bigint. It is NaN for NaN. */
export function tickTime<Asked extends number | bigint>(tick: Asked, rate: TickRate): Like<Asked> {
  const { exports } = loadedCore();
  const { ticks, seconds } = checkRate(rate);
  if (typeof tick === "bigint") return exports.tickTime(ticks, seconds, checkInt64("a tick", tick)) as Like<Asked>;
  if (!Number.isSafeInteger(tick) && !Number.isNaN(tick)) throw badNumber("a tick", "a whole number below 2^53", tick);
  return exports.tickTimeMs(ticks, seconds, tick) as Like<Asked>;
}
