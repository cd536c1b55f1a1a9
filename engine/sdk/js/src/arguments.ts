// WebAssembly wraps a number that does not fit, and takes NaN for 0, so each argument is checked before it crosses.
import type { Bytes } from "./types.js";

/** The C API takes local times within 2^61 ns. */
const MOST_LOCAL = 2 ** 61 / 1e6;
const ID_DIGITS = 16;
const ID = /^[0-9a-f]{16}$/i;

export function wrongType(what: string, wanted: string, value: unknown): TypeError {
  return new TypeError(`shardclock: ${what} must be ${wanted}, not ${value === null ? "null" : typeof value}`);
}

export function badNumber(what: string, wanted: string, value: unknown): Error {
  if (typeof value !== "number") return wrongType(what, "a number", value);
  return new RangeError(`shardclock: ${what} must be ${wanted}, not ${value}`);
}

export function checkNumber(what: string, value: number): number {
  if (typeof value === "number") return value;
  throw wrongType(what, "a number", value);
}

/** For a uint32_t. */
export function checkCount(what: string, value: number): number {
  if (typeof value === "number" && value >>> 0 === value) return value;
  throw badNumber(what, "a whole number from 0 to 2^32 - 1", value);
}

export function checkLocal(local: number): number {
  if (typeof local === "number" && Math.abs(local) <= MOST_LOCAL) return local;
  throw badNumber("a local time", "milliseconds within 73 years of 0", local);
}

/** Returns its place among the choices. */
export function checkChoice<Name extends string>(what: string, value: Name, choices: readonly Name[]): number {
  if (choices.includes(value)) return choices.indexOf(value);
  throw new RangeError(`shardclock: ${what} must be one of ${choices.join(", ")}`);
}

export function checkText(what: string, text: string): string {
  if (typeof text === "string") return text;
  throw wrongType(what, "a string", text);
}

/** A WebSocket would take anything, and a browser's would look for it beside the page. */
export const checkUrl = (url: string | URL): string => (url instanceof URL ? url.href : checkText("a URL", url));

export function checkBytes(bytes: Bytes): Uint8Array {
  if (bytes instanceof Uint8Array) return bytes;
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  // Not instanceof, which fails for a buffer that another frame made.
  if (Object.prototype.toString.call(bytes) === "[object ArrayBuffer]") return new Uint8Array(bytes);
  throw wrongType("bytes", "an ArrayBuffer or a view of one", bytes);
}

export function parseId(id: string): bigint {
  if (ID.test(checkText("an id", id))) return BigInt(`0x${id}`);
  throw new RangeError(`shardclock: an id must be ${ID_DIGITS} hexadecimal digits`);
}

/** WebAssembly gives every 64-bit integer a sign. */
export const formatId = (id: bigint): string => BigInt.asUintN(64, id).toString(16).padStart(ID_DIGITS, "0");
