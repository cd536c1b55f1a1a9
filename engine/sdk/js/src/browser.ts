// The package's entry in browsers, workers and bundlers.
import { entryPoints } from "./entry.js";

export * from "./public.js";

export const { connect, createClient } = entryPoints({
  async loadWasm() {
    const response = await fetch(new URL("core.wasm", import.meta.url));
    if (!response.ok) throw new Error(`shardclock: cannot load ${response.url}: status ${response.status}`);
    return response.arrayBuffer();
  },
  randomBytes: (count) => crypto.getRandomValues(new Uint8Array(count)),
  WebSocket: globalThis.WebSocket,
});
