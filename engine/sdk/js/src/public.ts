export type { Client } from "./client.js";
export type { ShardClock } from "./clock.js";
export { GameClock, type GameClockStart, type GameClockView } from "./game_clock.js";
export { GameError } from "./game_error.js";
export { Holder } from "./holder.js";
export { Pacer } from "./pacer.js";
export { decodeStamp, encodeStamp, formatStamp, parseStamp } from "./stamp.js";
export { tickAt, tickPhase, tickTime } from "./ticks.js";
export * from "./types.js";
