// Between a caller's two kinds of time and the C API's nanoseconds.
import { wrongType } from "./arguments.js";
import { loadedCore } from "./core.js";
import type { Like, LikeOrNone, Time } from "./types.js";

const MOST_MS = 2 ** 63 / 1e6;

export function checkInt64(what: string, value: bigint): bigint {
  if (typeof value !== "bigint") throw wrongType(what, "a bigint", value);
  if (BigInt.asIntN(64, value) !== value) throw new RangeError(`shardclock: ${what} must fit in 64 bits`);
  return value;
}

export function checkMs(time: number): number {
  if (typeof time !== "number") throw wrongType("a time", "a number or a bigint", time);
  if (Math.abs(time) > MOST_MS) throw new RangeError(`shardclock: a time must be within 292 years of 0, not ${time}`);
  return time;
}

/** NaN becomes SHARDCLOCK_NO_TIME. */
export function toNs(time: Time): bigint {
  return typeof time === "bigint" ? checkInt64("a time", time) : loadedCore().exports.toNs(checkMs(time));
}

export const orNone = (ns: bigint): bigint | undefined => (ns === loadedCore().noTime ? undefined : ns);

/** An answer, in the kind of time that was asked in. */
export function like<Asked extends Time>(asked: Asked, ns: bigint): Like<Asked> {
  return (typeof asked === "bigint" ? ns : loadedCore().exports.toMs(ns)) as Like<Asked>;
}

export function likeOrNone<Asked extends Time>(asked: Asked, ns: bigint): LikeOrNone<Asked> {
  return (typeof asked === "bigint" ? orNone(ns) : loadedCore().exports.toMs(ns)) as LikeOrNone<Asked>;
}
