// The package's entry in browsers, workers and bundlers.
import { CORE_BASE64 } from "./embedded_core.js";
import { entryPoints } from "./entry.js";

export * from "./public.js";

export const { connect, createClient, load } = entryPoints({
  // Embedded, because a bundler may move this module away from any file beside it, as `vite dev` does.
  loadWasm: async () => Uint8Array.from(atob(CORE_BASE64), (byte) => byte.charCodeAt(0)),
  randomBytes: (count) => crypto.getRandomValues(new Uint8Array(count)),
  WebSocket: globalThis.WebSocket,
});
