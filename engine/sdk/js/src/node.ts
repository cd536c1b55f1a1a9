// The package's entry in Node, which has had a WebSocket of its own only since version 22.
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import WebSocket from "ws";

import { entryPoints } from "./entry.js";

export * from "./public.js";

export const { connect, createClient, load } = entryPoints({
  loadWasm: () => readFile(new URL("core.wasm", import.meta.url)),
  randomBytes,
  WebSocket,
});
