export type { Client } from "./client.js";
export type { ShardClock } from "./clock.js";
export * from "./types.js";
